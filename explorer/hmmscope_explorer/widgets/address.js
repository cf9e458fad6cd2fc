export function render({model}) {
  // Back leaves a page, model or lesson step. It would be no use if it undid every click.
  const place = (search) => ["page", "model", "tool", "lesson", "part"].map((key) => new URLSearchParams(search).get(key)).join()
  let isFollowing = true
  const show = () => {
    if (!model.search) return
    const isNew = !isFollowing && place(model.search) != place(location.search)
    history[isNew ? "pushState" : "replaceState"]({}, "", model.search)
    isFollowing = false
  }
  addEventListener("popstate", () => model.send_msg(location.search))
  model.on("search", show)
  show()
}

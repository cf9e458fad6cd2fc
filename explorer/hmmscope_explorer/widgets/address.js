export function render({model}) {
  let shownVisit, travels = 0
  const show = () => {
    const [search, visit, travelsSeen] = model.entry
    if (!search || travelsSeen < travels) return  // It describes an entry that Back or Forward has already left.
    history[shownVisit !== undefined && visit != shownVisit ? "pushState" : "replaceState"]({}, "", search)
    shownVisit = visit
  }
  addEventListener("popstate", () => {
    shownVisit = undefined
    model.send_msg([location.search, ++travels])
  })
  model.on("entry", show)
  show()
}

function save(blob, title, suffix) {
  const link = document.createElement("a")
  link.href = URL.createObjectURL(blob)
  link.download = title.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "") + suffix
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 10000)
}

function element(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties))
}

export function render({model}) {
  const box = Object.assign(document.createElement("div"), {className: "prose head"})
  const text = element("div", box)
  const title = element("h2", text)
  const hint = element("span", text, {className: "muted"})
  const draw = () => {
    title.textContent = model.title
    hint.textContent = model.hint
  }
  const button = (label, tip, onclick) => element("button", box, {className: "chip", textContent: label, title: tip, onclick})
  if (model.figure_id) {
    button("SVG", "Save this figure as SVG", async () => {
      save(await Bokeh.index.find_one_by_id(model.figure_id).export("svg").to_blob(), model.title, ".svg")
    })
  }
  if (model.has_table) {
    button("CSV", "Save these numbers as CSV", () => model.send_msg("table"))
    model.on("msg:custom", (csv) => save(new Blob([csv], {type: "text/csv"}), model.title, ".csv"))
  }
  model.on(["title", "hint"], draw)
  draw()
  return box
}

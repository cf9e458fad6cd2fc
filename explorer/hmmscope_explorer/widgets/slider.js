export function render({model}) {
  const box = Object.assign(document.createElement("label"), {className: "prose slider"})
  const caption = box.appendChild(document.createElement("span"))
  const input = box.appendChild(Object.assign(document.createElement("input"), {type: "range", ariaLabel: model.label}))
  const write = () => caption.textContent = `${model.label} ${input.value}${model.range_id ? "" : ` of ${model.end}`}`
  const draw = () => {
    Object.assign(input, {min: model.start, max: model.end, step: model.step, disabled: model.end <= model.start})
    input.value = model.value
    write()
  }
  input.oninput = () => {
    write()
    const range = Bokeh.documents.map((each) => each.get_model_by_id(model.range_id)).find(Boolean)
    if (range) range.setv({start: input.valueAsNumber}, {sync: false})
    else model.value = input.valueAsNumber
  }
  input.onchange = () => model.value = input.valueAsNumber

  // A presenter's clicker sends these keys.
  const moves = {PageDown: 1, ArrowRight: 1, PageUp: -1, ArrowLeft: -1}
  const click = (event) => {
    const [target] = event.composedPath(), move = moves[event.key]
    const isTaken = target != input && target.closest?.("input, textarea, [role=tab], option")
    if (!move || !model.takes_clicker || !box.isConnected || event.altKey || (isTaken && event.key.startsWith("Arrow"))) return
    event.preventDefault()
    model.value = Math.min(Math.max(model.value + move * model.step, model.start), model.end)
  }
  addEventListener("keydown", click)
  model.on("remove", () => removeEventListener("keydown", click))
  model.on(["value", "end"], draw)
  draw()
  return box
}

function printAlone(box, part) {
  const frame = Object.assign(document.createElement("iframe"), {hidden: true})
  document.body.appendChild(frame)
  const page = frame.contentDocument
  for (const sheet of box.getRootNode().querySelectorAll("style")) page.head.appendChild(sheet.cloneNode(true))
  page.body.className = "prose"
  page.body.appendChild(part.cloneNode(true))
  frame.contentWindow.onafterprint = () => frame.remove()
  frame.contentWindow.print()
}

export function render({model}) {
  const box = Object.assign(document.createElement("div"), {className: "prose"})
  let isDrawing = false
  const draw = () => {
    // Redrawing must not take away the keyboard's place, or what is being typed.
    const active = box.getRootNode().activeElement
    const key = active?.dataset?.field ? "field" : "action"
    const name = box.contains(active) ? active.dataset[key] : undefined
    isDrawing = true
    box.innerHTML = model.markup
    isDrawing = false
    const same = name && box.querySelector(`[data-${key}="${CSS.escape(name)}"]`)
    if (name && !same) box.querySelector("button")?.focus({preventScroll: true})
    if (!same) return
    same.focus({preventScroll: true})
    if (active.isTyped) Object.assign(same, {value: active.value, isTyped: true})
    else same.select?.()
  }
  const commit = ({target}) => {
    if (isDrawing || !target.dataset.field || !target.isTyped) return
    target.isTyped = false
    model.send_msg([target.dataset.field, target.value])
  }
  box.addEventListener("input", ({target}) => target.isTyped = target.type != "checkbox")
  box.addEventListener("focusout", commit)
  box.addEventListener("keydown", (event) => event.key == "Enter" && commit(event))
  box.addEventListener("click", ({target}) => {
    const name = target.closest("[data-action]")?.dataset.action
    if (name == "print" && box.querySelector(".printable")) printAlone(box, box.querySelector(".printable"))
    else if (name?.startsWith("#")) dispatchEvent(new CustomEvent("hmmscope-jump", {detail: name.slice(1)}))
    else if (name !== undefined) model.send_msg(name)
  })
  model.on("markup", draw)
  model.on("msg:custom", draw)
  draw()
  return box
}

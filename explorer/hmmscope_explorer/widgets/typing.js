// Typed text is sent on Enter, on leaving its field, or just ahead of a click elsewhere. It is never sent while the
// pointer is down, since the answer could move or replace the button under it, and the click would be lost.
let unsent = null, isPressed = false

function sendTyped() {
  const typed = unsent
  unsent = null
  typed?.send()
}

function sendWhenTyped(input, send) {
  if (unsent?.input.isConnected && unsent.input != input) sendTyped()
  unsent = {input, send}
}

const isBeingTyped = (input) => unsent?.input == input

function listenForTyping(box) {
  box.addEventListener("keydown", ({key}) => key == "Enter" && sendTyped())
  box.addEventListener("focusout", () => isPressed || box.isDrawing || sendTyped())
}

addEventListener("pointerdown", (event) => {
  // A menu or a context menu may swallow the release.
  isPressed = event.button == 0 && !event.composedPath().some((each) => each.tagName == "SELECT")
}, true)
addEventListener("pointerup", (event) => {
  isPressed = false
  if (event.composedPath()[0] != unsent?.input) sendTyped()  // Safari leaves the focus in the field.
}, true)
addEventListener("pointercancel", () => {
  isPressed = false
  if (!unsent?.input.matches(":focus")) sendTyped()
}, true)


// Runs whenever a chart is resized. It gives both axes one scale if there are `limits` to hold. Each name then goes to
// its least crowded side, the last point's first. A name with no free side is left to its tooltip, unless it is bold.
const {width, height} = view.frame.bbox
if (limits) {
  const scale = Math.min(width / (limits[0][1] - limits[0][0]), height / (limits[1][1] - limits[1][0]))
  for (const [range, [low, high], room] of [[plot.x_range, limits[0], width], [plot.y_range, limits[1], height]])
    quietly(range, {start: (low + high - room / scale) / 2, end: (low + high + room / scale) / 2})
}
const {x, y, size, name, style, shown, dx, dy} = points.data
const share = ({start, end}, value) => (value - start) / (end - start)
const boxes = Array.from(x, (_, at) => [
  width * share(plot.x_range, x[at]), height * (1 - share(plot.y_range, y[at])), size[at] / 2, size[at] / 2,
])
const within = (place, room, margin) => Math.min(Math.max(place, margin), room - margin)
const shared = (a, b, axis) => Math.max(0, a[axis + 2] + b[axis + 2] - Math.abs(a[axis] - b[axis]))
const covered = (box) => boxes.reduce((sum, other) => sum + shared(box, other, 0) * shared(box, other, 1), 0)
const sides = [[0, -1], [1, 0], [-1, 0], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]]
const ruler = document.createElement("canvas").getContext("2d")
for (let at = x.length - 1; at >= 0; at--) {
  if (!name[at]) continue
  ruler.font = `${style[at]} ${font}`
  const half = ruler.measureText(name[at]).width / 2 + 4, gap = size[at] / 2 + 2, [left, top] = boxes[at]
  const options = sides.map(([right, below]) => [
    within(left + right * (half + gap), width, half), within(top + below * (gap + 8), height, 9), half, 8,
  ])
  const costs = options.map(covered), best = options[costs.indexOf(Math.min(...costs))]
  dx[at] = best[0] - left
  dy[at] = best[1] - top
  shown[at] = Math.min(...costs) < 25 || style[at] == "bold" ? name[at] : ""
  if (shown[at]) boxes.push(best)
}
points.change.emit()

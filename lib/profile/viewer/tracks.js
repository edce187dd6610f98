// Draws the time strip: its ruler, its marks, and each thread's activity.
'use strict';

const [BUCKET_WIDTH, LOWEST_BAR] = [2, 2];

/** The profiles that are drawn on the strip together, each in its own colour. */
const stripProfiles = profiles.filter(profile => profile.stripColor);

/** @type {(time: number, width: number) => number} */
const xOfTime = (time, width) => width * (time - scene.shown[0]) / (scene.shown[1] - scene.shown[0]);

/** @type {(time: number, precision: number) => string} with digits down to the precision */
const formatInstant = (time, precision) =>
    (time / 1e9).toFixed(clamp(9 - Math.floor(Math.log10(precision)), 0, 9)) + ' s';

/** @type {(canvas: HTMLCanvasElement) => void} */
function drawRuler(canvas) {
  const pen = penFor(canvas), width = canvas.clientWidth, [from, to] = scene.shown;
  const least = (to - from) * 90 / width, power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
  pen.fillStyle = themeColor('muted');
  for (let tick = Math.ceil(from / step); tick * step < to - data.tick; tick++) {
    const x = Math.floor(xOfTime(tick * step, width));
    pen.fillRect(x, 12, 1, 9);
    pen.fillText(formatInstant(tick * step, step), x + 4, 11);
  }
}

/** @type {(canvas: HTMLCanvasElement) => void} */
function drawMarks(canvas) {
  const pen = penFor(canvas), width = canvas.clientWidth;
  const [minor, major, page] = ['line', 'worse', 'page'].map(themeColor);
  for (const isMinor of [true, false]) {
    for (const mark of scene.profile.marks) {
      const left = Math.max(0, xOfTime(mark.start, width)), right = Math.min(width, xOfTime(mark.end, width));
      if (mark.isMinor !== isMinor || right < left) continue;
      pen.fillStyle = isMinor ? minor : major;
      pen.fillRect(left, 3, Math.max(right - left - 1, isMinor ? 0.5 : 2), 15);
      pen.fillStyle = page;
      if (!isMinor && right - left > 40) pen.fillText(fitName(pen, mark.label, right - left - 8), left + 4, 11);
    }
  }
}

/**
 * Adds a thread's samples to buckets of the shown time, in the given layer or
 * else in the layer of their kind. If weights are times, each sample is spread
 * over the buckets that its duration covers.
 * @type {(layers: Float64Array[], profile: Profile, thread: number, layer?: number) => void}
 */
function fillBuckets(layers, {samples, unit}, thread, layer) {
  const {time, weight, leaf, kindOfLeaf} = samples, [from, to] = scene.shown;
  const count = layers[0].length, scale = count / (to - from), spread = unit === 'ns' ? scale : 0;
  for (let [i, last] = samplesNear(samples, thread, from, to); i < last; i++) {
    const start = (time[i] - from) * scale, end = start + weight[i] * spread;
    if (end < 0 || start >= count) continue;
    const buckets = layers[layer ?? kindOfLeaf[leaf[i]]];
    let at = start < 0 ? 0 : start | 0, left = start < 0 ? 0 : start;
    for (; at + 1 < end && at < count; left = ++at) buckets[at] += at + 1 - left;
    if (at < count) buckets[at] += spread ? end - left : weight[i];
  }
}

/** @type {(threads: Profile['threads'], colors: number[], count: number) => Float64Array[]} */
function fillLayers(threads, colors, count) {
  const layers = colors.map(() => new Float64Array(count)), keys = new Set(threads.map(({key}) => key));
  stripProfiles.forEach((other, layer) => other.threads.forEach(
      ({key, index}) => keys.has(key) && fillBuckets(layers, other, index, layer)));
  if (!stripProfiles.length) for (const {index} of threads) fillBuckets(layers, scene.profile, index);
  return layers;
}

/**
 * Draws a stacked bar for each bucket, as a column of pixels that the style sheet
 * widens. Thousands of rectangles for each track would take longer than a click may.
 * @type {(canvas: HTMLCanvasElement, layers: Float64Array[], colors: number[], full?: number) => void}
 */
function drawBars(canvas, layers, colors, full) {
  const count = layers[0].length, height = Math.round(canvas.clientHeight * devicePixelRatio) || 1;
  const image = new ImageData(count, height), pixels = new DataView(image.data.buffer), sums = new Float64Array(count);
  for (const buckets of layers) for (let at = 0; at < count; at++) sums[at] += buckets[at];
  full ??= Math.max(1, ...sums);
  for (let at = 0; at < count; at++) {
    const size = clamp(height * sums[at] / full, LOWEST_BAR * devicePixelRatio, height - devicePixelRatio);
    for (let layer = 0, below = 0, y = 0; sums[at] && layer < layers.length; layer++)
      for (below += layers[layer][at]; y + 0.5 < size * below / sums[at]; y++)
        pixels.setUint32(4 * ((height - 1 - y) * count + at), colors[layer] << 8 | 0xff);
  }
  canvas.width = count;
  canvas.height = height;
  canvas.getContext('2d')?.putImageData(image, 0, 0);
}

/** @type {WeakMap<HTMLCanvasElement, Float64Array[]>} each track's layers for the whole time */
const wholeLayers = new WeakMap();

/** @type {(canvas: HTMLCanvasElement, threads: Profile['threads']) => void} */
function drawActivity(canvas, threads) {
  const {profile, shown} = scene, count = Math.ceil(canvas.clientWidth / BUCKET_WIDTH);
  const colors = stripProfiles.length ? stripProfiles.map(({stripColor}) => stripColor) :
      profile.kinds.map(({color}) => color);
  const isWhole = !shown[0] && shown[1] === duration, known = isWhole ? wholeLayers.get(canvas) : undefined;
  const layers = known?.[0].length === count ? known : fillLayers(threads, colors, count);
  if (isWhole) wholeLayers.set(canvas, layers);
  // A thread's track is full when it is busy, and any other track at its peak.
  drawBars(canvas, layers, colors, profile.unit === 'ns' && threads.length === 1 ? 1 : undefined);
}

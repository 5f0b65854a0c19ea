// Records how loud the loudspeaker and the microphone are, on one audio clock. It knows nothing of the package.

/** Runs in the page, before the app. */
export function installTap() {
  const processor = `registerProcessor("tap", class extends AudioWorkletProcessor {
    blocks = [];
    process(inputs) {
      const levels = inputs.map(([samples = []]) => samples.reduce((sum, sample) => sum + sample * sample, 0) / 128);
      this.blocks.push([...levels, Date.now()]);
      if (this.blocks.length === 32) this.port.postMessage(this.blocks.splice(0));
      return true;
    }
  })`;
  const tap = { blocks: [], requestedAt: [], tracks: [] };
  globalThis.tap = tap;
  const { promise: tapNode, resolve } = Promise.withResolvers();

  // The context that plays is the one whose destination is asked for. The app gets a node in front of the real one.
  const { get } = Object.getOwnPropertyDescriptor(BaseAudioContext.prototype, "destination");
  let loudspeaker;
  function tapOutput(context) {
    loudspeaker = context.createGain();
    loudspeaker.connect(get.call(context));
    tap.blockMs = 128_000 / context.sampleRate;
    context.audioWorklet.addModule(URL.createObjectURL(new Blob([processor], { type: "text/javascript" }))).then(() => {
      const node = new AudioWorkletNode(context, "tap", { numberOfInputs: 2, numberOfOutputs: 0 });
      node.port.onmessage = ({ data }) => tap.blocks.push(...data);
      loudspeaker.connect(node, 0, 0);
      resolve(node);
    });
  }
  Object.defineProperty(AudioContext.prototype, "destination", {
    get() {
      if (!loudspeaker) tapOutput(this);
      return loudspeaker;
    },
  });

  const getUserMedia = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  navigator.mediaDevices.getUserMedia = async (constraints) => {
    const stream = await getUserMedia(constraints);
    tap.tracks.push(...stream.getTracks());
    tapNode.then((node) => {
      // Kept, so that it is not collected.
      tap.microphone = node.context.createMediaStreamSource(stream);
      tap.microphone.connect(node, 0, 1);
    });
    return stream;
  };

  const pageFetch = fetch;
  globalThis.fetch = (url, init) => {
    if (`${url}`.endsWith("/chat/completions")) tap.requestedAt.push(tap.blocks.length);
    return pageFetch(url, init);
  };
}

/**
 * What has been recorded. `output` and `microphone` hold the mean square of each block of `blockMs`, and `times` its
 * `Date.now()`. `requestedAt` has the block at which the model was asked for each reply.
 */
export async function readTap(page) {
  const { blocks, ...rest } = JSON.parse(
    await page.evaluate(() => JSON.stringify(globalThis.tap, ["blocks", "blockMs", "requestedAt"])),
  );
  const [output, microphone, times] = [0, 1, 2].map((column) => blocks.map((block) => block[column]));
  return { ...rest, output, microphone, times };
}

// What the adapter uses of the library. Its own types would make every build install ONNX Runtime, which is 140 MB.
declare module "@ricky0123/vad-web" {
  interface Options {
    baseAssetPath: string;
    onnxWASMBasePath: string;
    startOnLoad: boolean;
    audioContext: AudioContext;
    getStream(): Promise<MediaStream>;
    submitUserSpeechOnPause: boolean;
    redemptionMs: number;
    onFrameProcessed(scores: unknown, frame: Float32Array): void;
    onSpeechStart(): void;
    onSpeechEnd(samples: Float32Array): void;
    onVADMisfire(): void;
  }

  export const MicVAD: {
    "new"(options: Options): Promise<{ destroy(): Promise<void> }>;
  };
}

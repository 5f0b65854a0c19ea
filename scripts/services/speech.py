"""Serves Piper and Whisper on loopback, at OpenAI's two audio routes: speech.py PORT MODEL_CACHE."""

import difflib
import io
import json
import logging
import math
import os
import re
import sys
import threading
from functools import cache

import numpy as np
import onnx_asr
import onnxruntime
import soundfile
import soxr
from flask import Flask, abort, request
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

VOICES = ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"]
RECOGNIZER = "Xenova/whisper-tiny.en"
# These two are OpenAI's.
PCM_RATE, MAX_INPUT = 24_000, 4_096
# OpenAI's decoder stops after as many tokens, which is what ends a runaway repeat.
WHISPER_RATE, WHISPER_SECONDS, WHISPER_TOKENS = 16_000, 30, 224

port, model_cache = sys.argv[1:]
# One thread for the recognizer leaves a core for the browser.
one_thread = onnxruntime.SessionOptions()
one_thread.intra_op_num_threads = 1


def download(repository, *paths):
    return [hf_hub_download(repository, path, cache_dir=model_cache) for path in paths]


@cache
def load_voice(name):
    locale, speaker, quality = name.split("-")
    path = f"{locale[:2]}/{locale}/{speaker}/{quality}/{name}.onnx"
    return PiperVoice.load(*download("rhasspy/piper-voices", path, f"{path}.json"), include_alignments=True)


def load_recognizer():
    weights = [f"onnx/{part}_quantized.onnx" for part in ("encoder_model", "decoder_model_merged")]
    config, *_ = download(RECOGNIZER, "config.json", "vocab.json", "added_tokens.json", *weights)
    return onnx_asr.load_model("whisper", os.path.dirname(config), quantization="quantized", sess_options=one_thread).asr


def log_softmax(logits):
    return logits - np.logaddexp.reduce(logits)


def recognize(samples):
    """Gives the text of up to 30 seconds, with Whisper's two scores. onnx-asr's own loop would throw those away."""
    encoded = whisper._encode(samples[None], np.array([len(samples)]))
    # An English-only Whisper is prompted with no language and no task.
    tokens, state = [whisper._bos_token_id, whisper._tokens["<|notimestamps|>"]], whisper._create_state()
    log_probs = []
    while tokens[-1] != whisper._eos_token_id and len(log_probs) < WHISPER_TOKENS:
        logits, state = whisper._decode(np.array([tokens]), state, encoded)
        if not log_probs:
            no_speech = np.exp(log_softmax(logits[0, 0])[whisper._tokens["<|nocaptions|>"]])
        # The tokens after the end of text are instructions and times.
        choices = log_softmax(logits[0, -1, : whisper._eos_token_id + 1])
        tokens.append(int(choices.argmax()))
        log_probs.append(choices.max())
    text = whisper._decode_tokens(tokens).text
    return {"text": f" {text}", "no_speech_prob": float(no_speech), "avg_logprob": float(np.mean(log_probs))}


def time_words(voice, text, sentences):
    """Gives each word's UTF-16 end offset, and its span in samples, from the durations that Piper gave its phonemes.

    A sentence is not pronounced as its words are alone: some are joined, and some change. So the phonemes that
    agree anchor the two sequences, and a word boundary between anchors is placed in proportion.
    """
    timed = [phoneme for sentence in sentences for phoneme in sentence.phoneme_alignments]
    edges = np.cumsum([0] + [int(phoneme.num_samples) for phoneme in timed]).tolist()
    # "$" ends a sentence.
    kept = [index for index, each in enumerate(timed) if each.phoneme.isalpha() or each.phoneme in " $"]
    together = "".join(timed[index].phoneme for index in kept).replace("$", " ")

    words = list(re.finditer(r"\S+", text))
    pronounced = (" ".join(map("".join, voice.phonemize(word[0]))) for word in words)
    alone = ["".join(each for each in phonemes if each.isalpha() or each == " ") + " " for phonemes in pronounced]
    blocks = difflib.SequenceMatcher(None, "".join(alone), together, autojunk=False).get_matching_blocks()
    anchors = [(0, 0)] + [(a + step, b + step) for a, b, size in blocks for step in (0, size)]
    bounds = np.interp(np.cumsum([0, *map(len, alone)]), *zip(*anchors)).round().astype(int)

    stop = 0
    for word, first, last in zip(words, bounds, bounds[1:]):
        sounds = [kept[index] for index in range(first, last) if together[index] != " "]
        start, stop = (edges[sounds[0]], edges[sounds[-1] + 1]) if sounds else (stop, stop)
        yield len(text[: word.end()].encode("utf-16-le")) // 2, start, stop


app = Flask(__name__)
app.config["MAX_CONTENT_LENGTH"] = 25 << 20
# Requests take turns, so that the first sentence is not slowed by those prepared after it.
speaking, listening = threading.Lock(), threading.Lock()


@app.before_request
def require_key():
    if request.headers.get("authorization") != f"Bearer {os.environ['SPEECH_API_KEY']}":
        abort(401, "invalid_api_key")


@app.errorhandler(HTTPException)
def name_error(error):
    return {"error": {"code": error.description}}, error.code


@app.post("/v1/audio/speech")
def speak():
    text, name = request.json.get("input"), request.json.get("voice")
    if not isinstance(text, str) or not 0 < len(text) <= MAX_INPUT:
        abort(400, "invalid_input")
    with speaking:
        # A client may insist on one of OpenAI's names.
        voice = load_voice(name if name in VOICES else VOICES[0])
        pace = SynthesisConfig(length_scale=voice.config.length_scale / request.json.get("speed", 1))
        sentences = list(voice.synthesize(text, pace, include_alignments=True))
        spans = list(time_words(voice, text, sentences))

    rate = voice.config.sample_rate
    samples = np.concatenate([np.zeros(0, np.float32), *(sentence.audio_float_array for sentence in sentences)])
    words = [{"end": end, "startMs": round(a / rate * 1000), "atMs": round(b / rate * 1000)} for end, a, b in spans]
    file, kind = io.BytesIO(), request.json.get("response_format", "wav")
    if kind == "pcm":
        soundfile.write(file, soxr.resample(samples, rate, PCM_RATE), PCM_RATE, "PCM_16", "LITTLE", "RAW")
    elif kind in ("wav", "mp3", "flac"):
        soundfile.write(file, samples, rate, format=kind)
    else:
        abort(400, "unsupported_format")
    return file.getvalue(), {"content-type": f"audio/{kind}", "x-word-times": json.dumps(words)}


@app.post("/v1/audio/transcriptions")
def transcribe():
    try:
        channels, rate = soundfile.read(request.files["file"].stream, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError:
        abort(400, "invalid_audio")
    samples = soxr.resample(channels.mean(axis=1), rate, WHISPER_RATE)
    duration, segments = len(samples) / WHISPER_RATE, []
    with listening:
        for start in range(0, math.ceil(duration), WHISPER_SECONDS):
            end = start + WHISPER_SECONDS
            heard = recognize(samples[start * WHISPER_RATE : end * WHISPER_RATE])
            segments.append({"id": len(segments), "start": start, "end": min(end, duration), **heard})
    # As on other servers, what Whisper writes for a noise is left in: "[BLANK_AUDIO]", "(coughs)", "you".
    answer = {"text": "".join(segment["text"] for segment in segments).strip()}
    if request.form.get("response_format") == "verbose_json":
        answer |= {"task": "transcribe", "language": "english", "duration": duration, "segments": segments}
    return answer


whisper = load_recognizer()
load_voice(VOICES[0])
logging.getLogger("werkzeug").setLevel(logging.ERROR)
make_server("127.0.0.1", int(port), app, threaded=True).serve_forever()

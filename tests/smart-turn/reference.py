"""Gives what Smart Turn's makers' own code says of each clip: reference.py FILE... Each file holds 32-bit floats."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import onnxruntime

# The analyzer imports this, but does not use it on audio at 16 kHz.
sys.modules["pipecat_resampler"] = SimpleNamespace(Resampler=None)
from pipecat.audio.turn.smart_turn import local_smart_turn_v3 as smart_turn

# As in the adapter. Otherwise the answers would depend on the processor.
options = onnxruntime.SessionOptions()
options.add_session_config_entry("session.x64quantprecision", "1")
onnxruntime.SessionOptions = lambda: options

analyzer, compute = smart_turn.LocalSmartTurnAnalyzerV3(), smart_turn.compute_whisper_log_mel_features


def keep_features(*args, **named):
    features = compute(*args, **named)
    features.tofile(f"{path}.features")
    return features


smart_turn.compute_whisper_log_mel_features = keep_features
probabilities = []
for path in sys.argv[1:]:
    probabilities.append(analyzer._predict_endpoint(np.fromfile(path, np.float32))["probability"])
print(json.dumps(probabilities))

"""The predictor beside the library's executor and ONNX Runtime."""

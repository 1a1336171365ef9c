#!/usr/bin/env bash
# The examples start. $1 says whose they are.
set -euo pipefail

if [ "$1" = upstream ]; then
  # The one of upstream's examples that needs neither data nor a GPU.
  exec mxnet-example-test_kvstore
fi

for example in "$PREFIX"/bin/mxnet-example-*; do
  grep -qi usage <<<"$("$example" --help)"
done

if message=$(CUDA_VISIBLE_DEVICES='' mxnet-example-mlp_gpu 2>&1); then
  echo "mlp_gpu succeeded without a GPU." >&2
  exit 1
fi
if [[ $message != *"found no GPU"* ]]; then
  echo "Without a GPU, mlp_gpu failed for another reason: $message" >&2
  exit 1
fi
echo "mlp_gpu says so when it has no GPU."

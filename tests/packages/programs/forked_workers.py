"""Forks DataLoader workers that multiply matrices, after the parent's threads have done so."""

import mxnet as mx


def total(value):
    return mx.nd.dot(mx.nd.ones((256, 256)) * value, mx.nd.ones((256, 256))).mean()


assert total(1).asscalar() == 256
values = mx.gluon.data.SimpleDataset([1, 2, 3, 4]).transform(total)
for batch in mx.gluon.data.DataLoader(values, batch_size=2, num_workers=2, timeout=60):
    print(*batch.asnumpy().ravel().astype(int), end=" ")
assert total(2).asscalar() == 512

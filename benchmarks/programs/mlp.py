"""mlp.cpp's loop in Python."""

import sys
import time

import mxnet as mx

BATCH, EPOCHS = 100, 4


def main(images: str, labels: str) -> None:
    net = mx.sym.Variable("data")
    for layer, units in enumerate((128, 64, 10)):
        net = mx.sym.Activation(net, "relu") if layer else net
        net = mx.sym.FullyConnected(net, num_hidden=units)
    net = mx.sym.SoftmaxOutput(net, mx.sym.Variable("label"))
    executor = net.simple_bind(mx.cpu(), data=(BATCH, 784))
    data, *weights, label = executor.arg_arrays
    for weight in weights:
        mx.nd.random.uniform(-0.1, 0.1, shape=weight.shape, out=weight)
    optimizer = mx.optimizer.SGD(learning_rate=0.1, wd=0.01, rescale_grad=1 / BATCH)
    batches = mx.io.MNISTIter(image=images, label=labels, batch_size=BATCH, flat=True, silent=True)
    accuracy = mx.metric.Accuracy()

    for epoch in range(1 + EPOCHS):
        if epoch <= 1:
            started, samples = time.perf_counter(), 0
        batches.reset()
        accuracy.reset()
        for batch in batches:
            batch.data[0].copyto(data)
            batch.label[0].copyto(label)
            mx.nd.waitall()
            executor.forward(is_train=True)
            executor.backward()
            for index, weight in enumerate(weights, start=1):
                optimizer.update(index, weight, executor.grad_arrays[index], None)
            accuracy.update(batch.label, executor.outputs)
        samples += accuracy.num_inst
    mx.nd.waitall()
    print(samples / (time.perf_counter() - started), accuracy.get()[1])


if __name__ == "__main__":
    main(*sys.argv[1:])

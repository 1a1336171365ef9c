"""Trains on this worker's half of y = 3x, and prints a sum over both workers and the weight."""

import horovod.mxnet as hvd
import mxnet as mx

hvd.init()
x = mx.nd.array([[hvd.rank() + 1]])
total = hvd.allreduce(x, average=False)

net = mx.gluon.nn.Dense(1, in_units=1, use_bias=False)
net.initialize(mx.init.Constant(hvd.rank()))
hvd.broadcast_parameters(net.collect_params(), root_rank=0)
trainer = hvd.DistributedTrainer(net.collect_params(), "sgd", {"learning_rate": 0.1})
for _ in range(3):
    with mx.autograd.record():
        loss = (net(x) - 3 * x) ** 2
    loss.backward()
    trainer.step(1)
print(f"{total.asscalar():g} {net.weight.data().asscalar():g}")
hvd.shutdown()

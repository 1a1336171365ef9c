# Julia's half of test_checkpoints.py. Pictures, labels and scores are files of raw floats.
using MXNet

pictures = read!("pictures", Array{Float32}(undef, 14, 10, 3, 12))
labels = read!("labels", Array{Float32}(undef, 12))

load(prefix) = mx.load_checkpoint(prefix, 0, mx.FeedForward)
scores(model) = mx.predict(model, mx.ArrayDataProvider(:data => pictures, batch_size=5))

if only(ARGS) == "predict"
    write("module.julia", scores(load("module")))
    unscaled = scores(load("gluon"))
    write("gluon.julia", unscaled ./ maximum(abs, unscaled))
else
    for (name, optimizer) in ("sgd" => mx.SGD(η=0.05, μ=0.9), "adam" => mx.ADAM(η=0.01))
        model = load("module")
        mx.fit(model, optimizer, mx.ArrayDataProvider(pictures, labels, batch_size=4), n_epoch=2)
        mx.save_checkpoint(model, name, 0)
        write("$name.julia", scores(model))
    end
end

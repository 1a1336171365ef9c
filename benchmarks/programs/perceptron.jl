# MXNet.jl's tutorial: `julia perceptron.jl FOLDER EPOCHS` prints its accuracy.
using MXNet

function read_samples(folder, stem)
    pixels = read(joinpath(folder, "$stem-images-idx3-ubyte"))[17:end]
    labels = read(joinpath(folder, "$stem-labels-idx1-ubyte"))[9:end]
    return reshape(pixels, 28 * 28, :) ./ 255.0f0, labels
end

folder, epochs = ARGS[1], parse(Int, ARGS[2])
pictures, labels = read_samples(folder, "train")
test_pictures, test_labels = read_samples(folder, "t10k")
training = mx.ArrayDataProvider(pictures, labels, batch_size=100, shuffle=true)
validation = mx.ArrayDataProvider(test_pictures, test_labels, batch_size=100)

network = @mx.chain mx.Variable(:data) =>
    mx.FullyConnected(name=:fc1, num_hidden=128) =>
    mx.Activation(name=:relu1, act_type=:relu) =>
    mx.FullyConnected(name=:fc2, num_hidden=64) =>
    mx.Activation(name=:relu2, act_type=:relu) =>
    mx.FullyConnected(name=:fc3, num_hidden=10) =>
    mx.SoftmaxOutput(name=:softmax)

mx.seed!(0)
model = mx.FeedForward(network, context=mx.cpu())
optimizer = mx.SGD(η=0.1, μ=0.9, λ=0.00001)
mx.fit(model, optimizer, training, n_epoch=epochs, eval_data=validation)

choices = argmax.(eachcol(mx.predict(model, validation))) .- 1
println(sum(choices .== test_labels) / length(test_labels))

function perceptron()
    return @mx.chain mx.Variable(:data) =>
        mx.FullyConnected(name=:fc1, num_hidden=16) =>
        mx.Activation(act_type=:relu) =>
        mx.FullyConnected(name=:fc2, num_hidden=3) =>
        mx.SoftmaxOutput(name=:softmax)
end

"Three clusters of points, with their labels."
function clusters(count)
    labels = rand(0:2, count)
    return 4 .* ((0:2) .== labels') .+ randn(3, count), labels
end

accuracy(scores, labels) = sum(argmax.(eachcol(scores)) .- 1 .== labels) / length(labels)

"The messages that `f` logs."
logged(f) = [record.message for record in first(Test.collect_test_logs(f))]

@testset "$optimizer learns" for optimizer in (mx.SGD(η=0.1, μ=0.9), mx.ADAM(η=0.01))
    mx.seed!(1)
    x, y = clusters(203)
    model = mx.FeedForward(perceptron(), context=mx.cpu())
    provider = mx.ArrayDataProvider(:data => x, :softmax_label => y, batch_size=20, shuffle=true)
    mx.fit(model, optimizer, provider, n_epoch=5, initializer=mx.XavierInitializer(), verbosity=0)
    scores = mx.predict(model, provider)
    @test size(scores) == (3, 203)
    @test accuracy(scores, y) > 0.95
    for batch_size in (0, 1, 7, 500)
        @test mx.predict(model, mx.ArrayDataProvider(:data => x; batch_size)) ≈ scores
    end
end

@testset "validation sees each epoch's weights" begin
    mx.seed!(2)
    provider = mx.ArrayDataProvider(clusters(60)...; batch_size=20)
    x, y = clusters(997)
    function train(n_epoch; options...)
        mx.seed!(3)
        model, initializer = mx.FeedForward(perceptron()), mx.XavierInitializer()
        return mx.fit(model, mx.SGD(η=0.03), provider; n_epoch, initializer, options...)
    end
    eval_data = mx.ArrayDataProvider(x, y; batch_size=100)
    lines = logged(() -> train(3; eval_data))
    reported = [parse(Float64, match(r"([\d.]+) in validation", line)[1]) for line in lines]
    expected = [accuracy(mx.predict(train(n; verbosity=0), eval_data), y) for n in 1:3]
    @test allunique(expected)
    @test reported ≈ expected atol = 1e-4
end

@testset "a step of SGD follows the gradient" begin
    x, y = rand(Float32, 4, 6), rand(Float32, 2, 6)
    dense = mx.FullyConnected(mx.Variable(:data), name=:fc, num_hidden=2, no_bias=true)
    model = mx.FeedForward(mx.LinearRegressionOutput(dense, mx.Variable(:y)))
    provider = mx.ArrayDataProvider(:data => x, :y => y)
    w = rand(Float32, 4, 2)
    model.arg_params[:fc_weight] = given = mx.NDArray(w)
    line = only(logged(() -> mx.fit(model, mx.SGD(η=0.5, λ=0.1), provider, n_epoch=1)))
    error = w' * x - y
    trained = w - 0.5 * (x * error' / length(y) + 0.1 * w)
    @test copy(model.arg_params[:fc_weight]) ≈ trained
    @test copy(given) == w
    @test parse(Float64, match(r"MSE: (\S+)", line)[1]) ≈ sum(abs2, error) / 12 rtol = 1e-3
    @test mx.predict(model, mx.ArrayDataProvider(x)) ≈ trained' * x

    model.arg_params[:fc_weight] .= 0
    @test iszero(mx.predict(model, provider))
end

@testset "parameters start as their operators expect" begin
    network = @mx.chain mx.Variable(:data) =>
        mx.Convolution(name=:conv, kernel=(3, 3), num_filter=20) =>
        mx.BatchNorm(name=:bn) =>
        mx.LeakyReLU(name=:prelu, act_type=:prelu) =>
        mx.MakeLoss()
    model, provider = mx.FeedForward(network), mx.ArrayDataProvider(rand(5, 5, 10, 2))
    mx.fit(model, mx.SGD(), provider, n_epoch=0, initializer=mx.XavierInitializer())
    start(name) = copy(merge(model.arg_params, model.aux_params)[name])
    names = [:conv_bias, :bn_gamma, :bn_beta, :bn_moving_mean, :bn_moving_var, :prelu_gamma]
    @test only.(unique.(start.(names))) == [0, 1, 0, 0, 1, 0.25]
    @test maximum(abs, start(:conv_weight)) ≈ sqrt(6 / (9 * 10 + 9 * 20)) rtol = 0.02
end

@testset "inference keeps a value that is read twice" begin
    dense = mx.FullyConnected(mx.Variable(:data), name=:fc, num_hidden=4, no_bias=true)
    model = mx.FeedForward(mx.Group(mx.Activation(dense, act_type=:relu), dense))
    w, x = randn(Float32, 3, 4), randn(Float32, 3, 9)
    model.arg_params[:fc_weight] = mx.NDArray(w)
    @test mx.predict(model, mx.ArrayDataProvider(x, batch_size=4)) ≈ [max.(w' * x, 0), w' * x]
end

@testset "mistakes are named" begin
    x, y = rand(3, 6), [0, 1, 2, 0, 1, 2]
    function train(provider; network=perceptron(), context=mx.cpu(), options...)
        return mx.fit(mx.FeedForward(network; context), mx.SGD(), provider; verbosity=0, options...)
    end
    provider = mx.ArrayDataProvider(x, y)
    @test_throws "data has 3, softmax_label has 6" mx.ArrayDataProvider(x', y)
    @test_throws "cannot be negative" mx.ArrayDataProvider(x, batch_size=-1)
    @test_throws "is empty" mx.ArrayDataProvider(zeros(3, 0))
    @test_throws "Labels count from 0" train(mx.ArrayDataProvider(x, y .+ 1))
    @test_throws "reads `softmax_label`" train(mx.ArrayDataProvider(x))
    @test_throws "no such input" train(mx.ArrayDataProvider([:data => x, :extra => x], y))
    @test_throws "eval_data must have" train(provider, eval_data=mx.ArrayDataProvider(x))
    @test_throws "cannot use GPU" train(provider, context=mx.gpu(mx.num_gpus()))
    @test_throws "one context" train(provider, context=[mx.cpu(0), mx.cpu(1)])
    @test_throws "train the model" mx.predict(mx.FeedForward(perceptron()), provider)
    @test_throws mx.MXError mx.predict(train(provider), mx.ArrayDataProvider(rand(4, 6)))

    dense(x) = mx.FullyConnected(x, name=:fc, num_hidden=3)
    twice = mx.SoftmaxOutput(dense(dense(mx.Variable(:data))), name=:softmax)
    @test_throws "two arrays called `fc_weight`" train(provider, network=twice)
    no_loss = dense(mx.Variable(:data))
    @test_throws "must end in a loss" train(mx.ArrayDataProvider(x), network=no_loss)
end

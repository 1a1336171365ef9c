@testset "@mx.chain" begin
    record(arguments...; keywords...) = (arguments..., values(keywords)...)
    @test (@mx.chain 1 => record(2, k=3) => record(; k=4) => record) == (((1, 2, 3), 4),)
end

@testset "networks" begin
    data, weight = mx.Variable(:data), mx.Variable("shared")
    dense = mx.FullyConnected(data, name=:dense, num_hidden=2)
    @test mx.list_arguments(dense) == [:data, :dense_weight, :dense_bias]
    @test mx.list_arguments(mx.FullyConnected(; data, weight, num_hidden=2, no_bias=true)) ==
        [:data, :shared]
    @test mx.list_arguments(mx.FullyConnected(data, bias=weight, name="a", num_hidden=2)) ==
        [:data, :a_weight, :shared]
    @test allunique(mx.list_outputs(mx.Group(mx.relu(data), mx.relu(data))))

    normalized = mx.BatchNorm(dense, name=:bn)
    @test mx.list_auxiliary_states(normalized) == [:bn_moving_mean, :bn_moving_var]
    @test mx.list_outputs(mx.get_internals(normalized)[:dense_output]) == [:dense_output]
    @test_throws BoundsError dense[2]
    @test_throws KeyError dense[:absent]
    @test_throws r"MXError.*num_hidden"s mx.FullyConnected(data)
end

@testset "arithmetic on nodes" begin
    a, b = rand(Float32, 3, 5), rand(Float32, 3, 5)
    formula(a, b) = 2 .* (a + b) .- exp.(a) ./ (1 .+ b .^ 2)
    model = mx.FeedForward(formula(mx.Variable(:a), mx.Variable(:b)))
    provider = mx.ArrayDataProvider([:a => a, :b => b], batch_size=2)
    @test mx.predict(model, provider) ≈ formula(a, b)
end

@testset "tuples are reversed, as sizes are" begin
    pictures = rand(Float32, 6, 4, 1, 3)
    pooled = mx.Pooling(mx.Variable(:data), kernel=(6, 1), pool_type=:max)
    @test mx.predict(mx.FeedForward(pooled), mx.ArrayDataProvider(pictures)) ==
        maximum(pictures; dims=1)
end

@testset "every operator has its help" begin
    help = string(only(values(Docs.meta(mx)[Docs.Binding(mx, :Convolution)].docs)).text...)
    @test occursin("Convolution(data, weight, bias; kernel, num_filter, keywords...)", help)
    operators = filter(name -> getfield(mx, name) isa mx.Operator, names(mx; all=true))
    @test length(operators) > 200
    @test all(name -> haskey(Docs.meta(mx), Docs.Binding(mx, name)), operators)
end

@testset "checkpoints" begin
    network = @mx.chain mx.Variable(:data) =>
        mx.FullyConnected(name=:größe, num_hidden=3) =>
        mx.BatchNorm(name=:bn) =>
        mx.SoftmaxOutput(name=:softmax)
    provider = mx.ArrayDataProvider(rand(4, 10), rand(0:2, 10), batch_size=4)
    model = mx.fit(mx.FeedForward(network), mx.ADAM(), provider, n_epoch=2, verbosity=0)
    folder = mktempdir()
    prefix = joinpath(folder, "my model #1?")

    @testset "a saved model comes back whole" begin
        mx.save_checkpoint(model, prefix, 7)
        @test readdir(folder) == ["my model #1?-0007.params", "my model #1?-symbol.json"]
        loaded = mx.load_checkpoint(prefix, 7, mx.FeedForward)
        @test (loaded.arg_params, loaded.aux_params) == (model.arg_params, model.aux_params)
        @test mx.predict(loaded, provider) == mx.predict(model, provider)
    end

    @testset "saving again keeps links and permissions" begin
        linked, elsewhere = joinpath(mktempdir(), "model"), touch(joinpath(mktempdir(), "weights"))
        symlink(chmod(elsewhere, 0o600), "$linked-0007.params")
        mx.save_checkpoint(model, linked, 7)
        @test read(elsewhere) == read("$prefix-0007.params")
        @test filemode(elsewhere) & 0o777 == 0o600
    end

    @testset "a missing weight is not taken for zeros" begin
        loaded = mx.load_checkpoint(prefix, 7, mx.FeedForward)
        delete!(loaded.aux_params, :bn_moving_var)
        @test_throws "`bn_moving_var`" mx.predict(loaded, provider)
    end

    @testset "failures name the file" begin
        @test_throws "0008.params" mx.load_checkpoint(prefix, 8)
        @test_throws "no folder" mx.save_checkpoint(model, joinpath(folder, "absent", "model"), 1)
        @test_throws "no weights" mx.save_checkpoint(mx.FeedForward(network), prefix, 1)
        for file in readdir(folder; join=true)
            whole = read(file)
            for size in round.(Int, range(0, length(whole) - 3, 20))
                write(file, whole[1:size])
                @test_throws "cannot load $file" mx.load_checkpoint(prefix, 7)
            end
            write(file, whole)
        end
    end
end

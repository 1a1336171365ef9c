# Julia keeps the code that runs while it precompiles a package. So a tiny model is trained here,
# and a user's first `fit` need not wait for the compiler.

function exercise(folder::String)
    seed!(0)
    network = @chain Variable(:data) =>
        mx.Convolution(name=:convolution, kernel=(1, 1), num_filter=1) =>
        mx.Activation(name=:relu, act_type=:relu) =>
        mx.FullyConnected(name=:dense, num_hidden=2) =>
        mx.SoftmaxOutput(name=:softmax)
    pictures = copy(2 .* mx.ones(2, 2, 1, 3) .+ mx.zeros(2, 2, 1, 3))
    labels = Float32[0, 1, 0]
    provider = ArrayDataProvider(:data => pictures, :softmax_label => labels; batch_size=2)
    model = FeedForward(network; context=cpu())
    fit(model, SGD(η=0.1, μ=0.9, λ=0.1), provider; n_epoch=1, eval_data=provider)
    fit(FeedForward(network), ADAM(), provider; n_epoch=1, initializer=XavierInitializer())
    save_checkpoint(model, joinpath(folder, "model"), 1)
    return predict(load_checkpoint(joinpath(folder, "model"), 1, FeedForward), provider)
end

if ccall(:jl_generating_output, Cint, ()) == 1
    load_library()
    precompile(finish_work, ())
    redirect_stderr(devnull) do
        mktempdir(exercise)
    end
    GC.gc()
    waitall()
    # Julia also keeps the values of the package's globals.
    BYTES_IN_USE[] = 0
    empty!(NAME_COUNTS)
    empty!(USED_CONTEXTS)
end

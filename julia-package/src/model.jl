"""
    FeedForward(network; context=cpu())

A model, for [`fit`](@ref) and [`predict`](@ref). Its field `arch` is the network. `arg_params` and
`aux_params` hold its weights and auxiliary states by name, and are empty until it is trained.
"""
mutable struct FeedForward
    arch::SymbolicNode
    ctx::Context
    arg_params::NamedArrays
    aux_params::NamedArrays
    "The inputs that were labels in training, and so are not needed for predicting."
    labels::Vector{Symbol}
end

function FeedForward(network::SymbolicNode; context::Union{Context,Vector{Context}}=cpu())
    contexts = vcat(context)
    length(contexts) == 1 || throw(ArgumentError("a model computes on one context, not $contexts"))
    return FeedForward(network, only(contexts), NamedArrays(), NamedArrays(), Symbol[])
end

Base.show(io::IO, model::FeedForward) = print(io, "FeedForward(", model.arch, ", ", model.ctx, ")")

"The model's weights and states that its network reads."
function parameters(model::FeedForward)
    names = Set(list_arrays(model.arch))
    return filter!(pair -> pair.first in names, merge(model.arg_params, model.aux_params))
end

"An input of a network, with the arrays through which its batches pass."
struct Feed
    samples::Samples
    buffer::Matrix{Float32}
    array::NDArray
end

function feeds_for(model::FeedForward, inputs::Vector{Samples}, batch_size::Int, context::Context)
    arguments = list_arguments(model.arch)
    return map(inputs) do samples
        if !(samples.name in arguments)
            throw(ArgumentError(
                "the provider has `$(samples.name)`, and the network has no such input. " *
                "It has: $(join(arguments, ", ")).",
            ))
        end
        buffer = Matrix{Float32}(undef, size(samples.columns, 1), batch_size)
        dims = push!(copy(samples.dims), batch_size)
        return Feed(samples, buffer, allocate(Float32, dims, context))
    end
end

arrays_of(feeds::Vector{Feed}) = NamedArrays(feed.samples.name => feed.array for feed in feeds)

function feed!(feeds::Vector{Feed}, batch::Batch)
    for feed in feeds
        upload!(feed.array, gather!(feed.buffer, feed.samples, batch))
    end
end

"An output with a column for each sample of `batch`, without the repeats that fill it."
function output_columns(output::NDArray, batch::Batch)
    batch_size = length(batch.indices)
    if last(output.dims) != batch_size
        throw(DimensionMismatch(
            "an output has the size $(size(output)), whose last dimension must count the " *
            "$batch_size samples of a batch",
        ))
    end
    columns = Matrix{eltype(output)}(undef, length(output) ÷ batch_size, batch_size)
    return download!(columns, output)[:, 1:(batch.count)]
end

"Call `f(executor, batch)` after the model has run on each batch of `provider`, in order."
function each_prediction(f, model::FeedForward, provider::ArrayDataProvider)
    context = inference_context(model.ctx)
    arguments = list_arguments(model.arch)
    labels = filter(label -> label.name in arguments, provider.labels)
    feeds = feeds_for(model, [provider.data; labels], provider.batch_size, context)
    arrays = NamedArrays(name => on(context, x) for (name, x) in parameters(model))
    merge!(arrays, arrays_of(feeds))
    for name in list_arrays(model.arch)
        is_label = name in model.labels || endswith(string(name), "label")
        is_label || haskey(arrays, name) || throw(ArgumentError(
            "neither the model nor the provider has `$name`. If it is a weight, train the model " *
            "or load a checkpoint. If it is an input, add it to the provider.",
        ))
    end
    complete!(arrays, model.arch, context)
    # Each call binds anew, because fused layers may keep the weights that they first saw.
    with_executor(model.arch, context, arrays, NamedArrays()) do executor
        for batch in batches(provider)
            feed!(feeds, batch)
            forward!(executor; is_training=false)
            f(executor, batch)
        end
    end
end

# The library fuses layers for inference on cpu(0) alone. Without our mends, some fusions are wrong.
inference_context(context::Context) = context == cpu(0) && !is_fusion_mended ? cpu(1) : context

"""
    predict(model, provider)

The model's output for all the samples, which its last dimension counts in their given order.
A network with several outputs gives a vector of such arrays.
"""
function predict(model::FeedForward, provider::ArrayDataProvider)
    results, done = Array[], 0
    each_prediction(model, provider) do executor, batch
        for (index, output) in enumerate(executor.outputs)
            if done == 0
                dims = (output.dims[1:(end - 1)]..., provider.sample_count)
                push!(results, Array{eltype(output)}(undef, dims))
            end
            columns = output_columns(output, batch)
            copyto!(results[index], done * size(columns, 1) + 1, columns)
        end
        done += batch.count
    end
    return length(results) == 1 ? only(results) : results
end

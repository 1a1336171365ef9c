"One input of a network, with a column for each sample."
struct Samples
    name::Symbol
    dims::Vector{Int}
    columns::Matrix{Float32}
end

function Samples(name::Union{Symbol,AbstractString}, array::AbstractArray{<:Real})
    isempty(array) && throw(ArgumentError("the array for `$name` is empty"))
    dims..., count = size(array)
    columns = reshape(convert(Array{Float32}, array), :, count)
    return Samples(Symbol(name), collect(Int, dims), columns)
end

Samples(name, array::NDArray) = Samples(name, Array(array))

named_samples(default::Symbol, array) = [Samples(default, array)]
named_samples(::Symbol, (name, array)::Pair) = [Samples(name, array)]
named_samples(::Symbol, pairs::AbstractVector{<:Pair}) = Samples[Samples(pair...) for pair in pairs]
named_samples(::Symbol, ::Nothing) = Samples[]

"""
    ArrayDataProvider(data, label=nothing; batch_size=0, shuffle=false)

Serve arrays in batches of `Float32`. The last dimension of each array counts the samples.

`data` and `label` are each a pair such as `:data => x`, or a vector of pairs, or a bare array,
which is called `:data` or `:softmax_label`. A `batch_size` of 0 makes one batch of everything.
With `shuffle`, each epoch of training takes the samples in a new order.
"""
struct ArrayDataProvider
    data::Vector{Samples}
    labels::Vector{Samples}
    sample_count::Int
    batch_size::Int
    shuffle::Bool
end

function ArrayDataProvider(data, label=nothing; batch_size::Integer=0, shuffle::Bool=false)
    data, labels = named_samples(:data, data), named_samples(:softmax_label, label)
    isempty(data) && throw(ArgumentError("a provider needs data"))
    batch_size >= 0 || throw(ArgumentError("batch_size is $batch_size, and cannot be negative"))
    inputs = [data; labels]
    counts = [size(input.columns, 2) for input in inputs]
    if !allequal(counts)
        found = join(("$(input.name) has $count" for (input, count) in zip(inputs, counts)), ", ")
        throw(DimensionMismatch("the last dimension counts the samples and must agree: $found"))
    end
    if !allunique(input.name for input in inputs)
        throw(ArgumentError("two arrays have one name: $(join(names_of(inputs), ", "))"))
    end
    count = first(counts)
    return ArrayDataProvider(data, labels, count, iszero(batch_size) ? count : batch_size, shuffle)
end

function Base.show(io::IO, provider::ArrayDataProvider)
    (; sample_count, batch_size) = provider
    return print(io, "ArrayDataProvider($sample_count samples, batch_size=$batch_size)")
end

names_of(inputs::Vector{Samples}) = Symbol[input.name for input in inputs]

"The samples of one batch. Those after the first `count` are repeats, which fill the last batch."
struct Batch
    indices::Vector{Int}
    count::Int
end

function batches(provider::ArrayDataProvider; shuffle::Bool=false)
    (; sample_count, batch_size) = provider
    order = shuffle ? randperm(sample_count) : collect(1:sample_count)
    return map(0:batch_size:(sample_count - 1)) do offset
        indices = order[mod1.(offset .+ (1:batch_size), sample_count)]
        return Batch(indices, min(batch_size, sample_count - offset))
    end
end

"Copy the samples of `batch` into the columns of `buffer`."
function gather!(buffer::Matrix{Float32}, input::Samples, batch::Batch)
    height = size(buffer, 1)
    for (place, index) in enumerate(batch.indices)
        copyto!(buffer, (place - 1) * height + 1, input.columns, (index - 1) * height + 1, height)
    end
    return buffer
end

# In the order of the library's codes, which count from 0.
const ELEMENT_TYPES = DataType[Float32, Float64, Float16, UInt8, Int32, Int8, Int64, Bool]

function type_code(T::Type)
    index = findfirst(==(T), ELEMENT_TYPES)
    isnothing(index) || return Cint(index - 1)
    throw(ArgumentError("MXNet has no arrays of $T. Use one of $(join(ELEMENT_TYPES, ", "))."))
end

function element_type(code::Integer)
    0 <= code < length(ELEMENT_TYPES) || throw(MXError("Julia lacks MXNet's element type $code"))
    return ELEMENT_TYPES[code + 1]
end

"""
    NDArray(array, context=cpu())

A copy of `array` in the library's memory. `copy(x)` gives a Julia array back, and `x .= y`
overwrites `x`. Its size is Julia's, which is the reverse of its shape in Python.
"""
mutable struct NDArray <: Resource
    handle::Handle
    const eltype::DataType
    const dims::Vector{Int}

    function NDArray(handle::Handle)
        code, rank, shape = Ref{Cint}(), Ref{Cint}(), Ref{Ptr{Cint}}()
        @mxcall MXNDArrayGetDType(handle::Handle, code::Ref{Cint})
        @mxcall MXNDArrayGetShapeEx(handle::Handle, rank::Ref{Cint}, shape::Ref{Ptr{Cint}})
        x = new(handle, element_type(code[]), reverse(copy_list(shape[], rank[])))
        note_allocation(sizeof(x))
        return finalizer(free, x)
    end
end

const NamedArrays = Dict{Symbol,NDArray}

function free(x::NDArray)
    Threads.atomic_sub!(BYTES_IN_USE, sizeof(x))
    IS_EXITING[] || @ccall libmxnet.MXNDArrayFree(x::Handle)::Cint
    x.handle = C_NULL
    return nothing
end

# The garbage collector cannot see the library's memory, so we start it when that has doubled.
const LEAST_BYTES_TO_COLLECT = 256 * 2^20
const BYTES_IN_USE = Threads.Atomic{Int}(0)
const BYTES_TO_COLLECT = Threads.Atomic{Int}(LEAST_BYTES_TO_COLLECT)

function note_allocation(bytes::Int)
    Threads.atomic_add!(BYTES_IN_USE, bytes)
    BYTES_IN_USE[] > BYTES_TO_COLLECT[] || return nothing
    GC.gc(false)
    # A quick collection misses the arrays that lived through an earlier one.
    BYTES_IN_USE[] > BYTES_TO_COLLECT[] * 3 ÷ 4 && GC.gc(true)
    BYTES_TO_COLLECT[] = max(LEAST_BYTES_TO_COLLECT, 2 * BYTES_IN_USE[])
    return nothing
end

const USED_CONTEXTS = Set{Context}()

function allocate(T::Type, dims::Vector{Int}, context::Context)
    if isempty(dims) || any(<(1), dims) || prod(float, dims) >= typemax(Cint)
        throw(ArgumentError(
            "an NDArray cannot have the size $(Tuple(dims)). It needs at least one dimension " *
            "and one element, and fewer than 2^31 - 1 elements.",
        ))
    end
    check_present(context)
    @lock LIBRARY_LOCK push!(USED_CONTEXTS, context)
    shape, handle = Cuint.(reverse(dims)), Ref{Handle}()
    @mxcall MXNDArrayCreateEx(
        shape::Ptr{Cuint}, length(shape)::Cuint, context.device_type::Cint, context.device_id::Cint,
        false::Cint, type_code(T)::Cint, handle::Ref{Handle},
    )
    return NDArray(handle[])
end

function NDArray(array::AbstractArray, context::Context=cpu())
    x = allocate(eltype(array), collect(Int, size(array)), context)
    return upload!(x, convert(Array, array))
end

"Overwrite `x` with the bytes of `array`."
function upload!(x::NDArray, array::Array)
    @assert sizeof(array) == sizeof(x)
    @mxcall MXNDArraySyncCopyFromCPU(x::Handle, array::Ptr{Cvoid}, length(x)::Csize_t)
    return x
end

"Wait for `x`, and copy its bytes into `array`."
function download!(array::Array, x::NDArray)
    @assert sizeof(array) == sizeof(x)
    @mxcall MXNDArraySyncCopyToCPU(x::Handle, array::Ptr{Cvoid}, length(x)::Csize_t)
    return array
end

function filled(value::Real, T::Type, dims::Vector{Int}, context::Context)
    return fill!(allocate(T, dims, context), value)
end

Base.size(x::NDArray) = Tuple(x.dims)
Base.size(x::NDArray, dimension::Integer) = dimension > ndims(x) ? 1 : x.dims[dimension]
Base.ndims(x::NDArray) = length(x.dims)
Base.length(x::NDArray) = prod(x.dims)
Base.eltype(x::NDArray) = x.eltype
Base.sizeof(x::NDArray) = length(x) * (sizeof(eltype(x))::Int)

"""
    context(x::NDArray)

The [`Context`](@ref) on which `x` is kept.
"""
function context(x::NDArray)
    device_type, device_id = Ref{Cint}(), Ref{Cint}()
    @mxcall MXNDArrayGetContext(x::Handle, device_type::Ref{Cint}, device_id::Ref{Cint})
    return Context(DeviceType(device_type[]), device_id[])
end

Base.Array(x::NDArray) = download!(Array{eltype(x)}(undef, size(x)), x)
Base.copy(x::NDArray) = Array(x)
Base.copy(x::NDArray, context::Context) = copy!(allocate(eltype(x), x.dims, context), x)

"`x` itself if it is on `target`, and otherwise a copy there."
on(target::Context, x::NDArray) = context(x) == target ? x : copy(x, target)

"`x` itself if its elements are of type `T`, and otherwise a converted copy."
as(T::Type, x::NDArray) = eltype(x) == T ? x : compute("Cast", x; dtype=T)

# The default would give one handle two owners.
function Base.deepcopy_internal(x::NDArray, copies::IdDict)
    return get!(() -> copy(x, context(x)), copies, x)
end

function Base.copy!(x::NDArray, source::NDArray)
    if x.dims != source.dims
        throw(DimensionMismatch("cannot copy the size $(size(source)) into $(size(x))"))
    end
    x === source || compute("_copyto", as(eltype(x), source); out=x)
    return x
end

Base.copy!(x::NDArray, source::AbstractArray) = copy!(x, NDArray(convert(Array{eltype(x)}, source)))
Base.copy!(array::Array, x::NDArray) = copy!(array, Array(x))

function Base.fill!(x::NDArray, value::Real)
    element = convert(eltype(x), value)
    # An operator's parameter is a Float64, which cannot hold every Int64.
    element isa Int64 && return upload!(x, fill(element, length(x)))
    return compute("_full"; shape=size(x), dtype=eltype(x), value=Float64(element), out=x)
end

Base.setindex!(x::NDArray, value::Real, ::Colon) = fill!(x, value)
Base.setindex!(x::NDArray, source::Union{NDArray,AbstractArray}, ::Colon) = copy!(x, source)

Base.:(==)(x::NDArray, y::NDArray) = Array(x) == Array(y)
Base.isequal(x::NDArray, y::NDArray) = isequal(Array(x), Array(y))
Base.isapprox(x::NDArray, y::NDArray; options...) = isapprox(Array(x), Array(y); options...)
Base.hash(x::NDArray, seed::UInt) = hash(Array(x), seed)

function Base.show(io::IO, x::NDArray)
    dims = ndims(x) == 1 ? "$(length(x))-element" : join(x.dims, "×")
    return print(io, dims, " NDArray{", eltype(x), "} @ ", context(x))
end

function Base.show(io::IO, ::MIME"text/plain", x::NDArray)
    println(io, x, ":")
    return Base.print_array(IOContext(io, :typeinfo => eltype(x)), Array(x))
end

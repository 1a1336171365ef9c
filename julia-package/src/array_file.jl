# MXNet's file of named arrays, such as model-0000.params. The library's own reader would put each
# array on the GPU from which it was saved, and abort if this machine lacks that GPU.

const LIST_MAGIC = UInt64(0x112)
# An array begins with one of these. In the oldest files it begins with its number of dimensions.
const ARRAY_MAGIC_V1 = 0xf993fac8
const ARRAY_MAGIC_V2 = 0xf993fac9
const ARRAY_MAGIC_NUMPY = 0xf993faca
const DENSE_STORAGE = Int32(0)

function encode_arrays(arrays::NamedArrays)
    names = sort!(collect(keys(arrays)))
    io = IOBuffer()
    write(io, LIST_MAGIC, UInt64(0), UInt64(length(names)))
    for name in names
        write_array(io, arrays[name])
    end
    write(io, UInt64(length(names)))
    for name in string.(names)
        write(io, UInt64(sizeof(name)), name)
    end
    return take!(io)
end

function write_array(io::IO, x::NDArray)
    write(io, ARRAY_MAGIC_V2, DENSE_STORAGE, UInt32(ndims(x)))
    write(io, Int64.(reverse(x.dims)))
    write(io, Int32[Int32(CPU), 0, type_code(eltype(x))])
    return write(io, download!(Vector{UInt8}(undef, sizeof(x)), x))
end

function decode_arrays(bytes::Vector{UInt8})
    io = IOBuffer(bytes)
    magic, _, count = read_values(io, UInt64, 3)
    magic == LIST_MAGIC || throw(MXError("it is not a file of MXNet's arrays"))
    arrays = NDArray[]
    for _ in 1:count
        push!(arrays, read_array(io))
    end
    read_value(io, UInt64) == count || throw(MXError("its arrays have no names"))
    names = [Symbol(read_values(io, UInt8, read_value(io, UInt64))) for _ in arrays]
    return NamedArrays(zip(names, arrays))
end

function read_array(io::IOBuffer)
    dims = reverse(read_shape(io))
    _device_type, _device_id, code = read_values(io, Int32, 3)
    T = element_type(code)
    bytes = read_values(io, UInt8, prod(float, dims) * sizeof(T))
    return upload!(allocate(T, dims, cpu()), bytes)
end

function read_shape(io::IOBuffer)::Vector{Int}
    magic = read_value(io, UInt32)
    if magic == ARRAY_MAGIC_NUMPY
        throw(MXError("it was saved in NumPy mode (npx.set_np), which this package lacks"))
    elseif magic == ARRAY_MAGIC_V2
        is_dense = read_value(io, Int32) == DENSE_STORAGE
        is_dense || throw(MXError("it has sparse arrays, which this package lacks"))
    elseif magic != ARRAY_MAGIC_V1
        return read_values(io, UInt32, magic)
    end
    return read_values(io, Int64, read_value(io, UInt32))
end

"Read `count` values, without trusting the count that a damaged file gives."
function read_values(io::IOBuffer, ::Type{T}, count::Real) where {T}
    0 <= count <= bytesavailable(io) ÷ sizeof(T) || throw(MXError("it is cut short or damaged"))
    return read!(io, Vector{T}(undef, Int(count)))
end

read_value(io::IOBuffer, ::Type{T}) where {T} = only(read_values(io, T, 1))

@enum DeviceType::Cint CPU = 1 GPU = 2 CPU_PINNED = 3 CPU_SHARED = 5

"""
    Context

The device on which an array is kept or a model computes. See [`cpu`](@ref) and [`gpu`](@ref).
"""
struct Context
    device_type::DeviceType
    device_id::Int

    function Context(device_type::DeviceType, device_id::Integer)
        device_id >= 0 || throw(ArgumentError("devices count from 0, so none is $device_id"))
        return new(device_type, device_id)
    end
end

Base.show(io::IO, context::Context) = print(io, context.device_type, context.device_id)

"""
    cpu(id=0)

The processor, as a [`Context`](@ref).
"""
cpu(id::Integer=0) = Context(CPU, id)

"""
    gpu(id=0)

A GPU, as a [`Context`](@ref). They count from 0. Using one that is absent throws an `MXError`.
"""
gpu(id::Integer=0) = Context(GPU, id)

"""
    num_gpus()

The number of GPUs that the library can use, which is 0 for its CPU variants.
"""
function num_gpus()
    count = Ref{Cint}(0)
    status = @ccall libmxnet.MXGetGPUCount(count::Ref{Cint})::Cint
    return iszero(status) ? Int(count[]) : 0
end

# The library would notice on one of its own threads, and abort the process.
function check_present(context::Context)
    context.device_type == GPU || return nothing
    count = num_gpus()
    context.device_id < count && return nothing
    count > 0 && throw(MXError("cannot use $context: the last GPU here is $(gpu(count - 1))"))
    # Counting the GPUs hides why there are none, and asking about one tells.
    @ccall libmxnet.MXGetGPUMemoryInformation64(
        0::Cint, Ref{UInt64}()::Ref{UInt64}, Ref{UInt64}()::Ref{UInt64}
    )::Cint
    throw(MXError(
        "cannot use $context: no GPU was found. One needs NVIDIA's driver and a CUDA variant of " *
        "libmxnet; mx.cpu() always works. The library says: $(last_error().msg)",
    ))
end

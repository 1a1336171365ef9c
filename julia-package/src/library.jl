# Loading and calling libmxnet: its errors and its handles.

# These are set when the package is loaded.
libmxnet::String = ""
is_fusion_mended::Bool = false

"""
    MXError

An error that the library reported. Operators run in the background, so the error of one may be
thrown later, when its result is read.
"""
struct MXError <: Exception
    msg::String
end

Base.showerror(io::IO, error::MXError) = print(io, "MXError: ", error.msg)

function last_error()
    text = unsafe_string(@ccall libmxnet.MXGetLastError()::Cstring)
    message = first(split(text, "Stack trace:"))
    return MXError(chopprefix(strip(message), "MXNetError: "))
end

# The C API is not safe to call from several threads at once.
const LIBRARY_LOCK = ReentrantLock()

"""
    @mxcall MXFunction(argument::Type, ...)

Call a function of the C API, and throw an `MXError` if it fails. Lists and text that it returns
are valid until this thread's next call.
"""
macro mxcall(call)
    name, arguments... = call.args
    return esc(quote
        @lock LIBRARY_LOCK begin
            # The library refuses the parameter "Inf" if earlier code left ERANGE in errno.
            Libc.errno(0)
            iszero(@ccall libmxnet.$name($(arguments...))::Cint) || throw(last_error())
        end
    end)
end

function load_library()
    # The library would otherwise print a notice whenever a network is bound.
    get!(ENV, "MXNET_SUBGRAPH_VERBOSE", "0")
    # Given a bare name, conda's Julia looks in the lib/ folder of its own environment.
    chosen = get(ENV, "MXNET_LIBRARY_PATH", "")
    global libmxnet = isempty(chosen) ? "libmxnet.so" : chosen
    library = try
        dlopen(libmxnet)
    catch cause
        advice = isempty(chosen) ? "`mxforge doctor` can say why." : "Check MXNET_LIBRARY_PATH."
        throw(MXError("$(sprint(showerror, cause))\n$advice"))
    end
    global is_fusion_mended = !isnothing(dlsym(library, :MXForgeIsMended; throw_error=false))
    # The older operators, such as SliceChannel, are registered only when all are listed.
    @mxcall MXListAllOpNames(Ref{Cuint}()::Ref{Cuint}, Ref{Ptr{Cstring}}()::Ref{Ptr{Cstring}})
    return nothing
end

const Handle = Ptr{Cvoid}

"An object that owns the `handle` in its field of that name, and stands for it in a `ccall`."
abstract type Resource end

function Base.unsafe_convert(::Type{Handle}, resource::Resource)
    resource.handle == C_NULL || return resource.handle
    throw(ArgumentError(
        "this $(nameof(typeof(resource))) was finalized, or came from another process. " *
        "Pass a checkpoint or a Julia array between processes.",
    ))
end

# Once this is set, finalizers leave their handles to the operating system. See exit.jl.
const IS_EXITING = Ref(false)

"Copy a list out of the library's buffer."
copy_list(list::Ptr, count::Integer) = [unsafe_load(list, index) for index in 1:count]

"Wait until all queued work is done."
function waitall()
    @mxcall MXNDArrayWaitAll()
    return nothing
end

"""
    seed!(seed::Integer)

Seed the library's generator, which `Dropout` uses, and Julia's, which shuffles and initializes.
"""
function seed!(seed::Integer)
    @mxcall MXRandomSeed((seed % Cint)::Cint)
    Random.seed!(seed)
    return nothing
end

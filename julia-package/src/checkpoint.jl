# Checkpoints, in Python's two files. Julia writes them, as the library misses a failed write.

"Write each `path => contents`. No file is replaced until all have been written whole."
function replace_files(files::Pair{String,Vector{UInt8}}...)
    # Behind a link, it is the file that is replaced.
    targets = [ispath(path) ? realpath(path) : abspath(path) for (path, _) in files]
    drafts = [tempname(dirname(target); cleanup=false) for target in targets]
    try
        for (draft, target, (_, contents)) in zip(drafts, targets, files)
            write_draft(draft, target, contents)
        end
        for (draft, target) in zip(drafts, targets)
            # Before Julia 1.12, `mv` deletes the old file first.
            status = @ccall rename(draft::Cstring, target::Cstring)::Cint
            systemerror("replacing $target", status != 0)
        end
    finally
        foreach(draft -> rm(draft; force=true), drafts)
    end
end

function write_draft(draft::String, target::String, contents::Vector{UInt8})
    try
        open(draft, "w") do io
            isfile(target) && chmod(draft, filemode(target))
            # A stream may stop short without an exception.
            systemerror("write", write(io, contents) != length(contents))
            flush(io)
            systemerror("fsync", @ccall(fsync(fd(io)::Cint)::Cint) != 0)
        end
    catch cause
        cause isa SystemError || rethrow()
        systemerror("writing $target", cause.errnum)
    end
end

"Return `decode(read(path))`, naming the file if that is refused."
function read_with(decode, path::String)
    try
        return decode(read(path))
    catch cause
        cause isa Union{MXError,ArgumentError} || rethrow()
        throw(MXError("cannot load $path: $(first(cause.msg, 500))"))
    end
end

function checkpoint_files(prefix::AbstractString, epoch::Integer)
    epoch >= 0 || throw(ArgumentError("the epoch is $epoch, and cannot be negative"))
    return "$prefix-symbol.json", "$prefix-$(string(epoch; pad=4)).params"
end

"""
    save_checkpoint(model, prefix, epoch)
    save_checkpoint(network, arg_params, aux_params, prefix, epoch)

Write `prefix-symbol.json` and, for epoch 1, `prefix-0001.params`, as Python does. If writing
fails, earlier files of those names are kept.
"""
function save_checkpoint(
    network::SymbolicNode,
    arg_params::AbstractDict,
    aux_params::AbstractDict,
    prefix::AbstractString,
    epoch::Integer,
)
    network_file, arrays_file = checkpoint_files(prefix, epoch)
    folder = dirname(abspath(network_file))
    isdir(folder) || throw(ArgumentError("cannot save $prefix: there is no folder $folder"))
    arrays = merge(
        NamedArrays(Symbol("arg:", name) => x for (name, x) in arg_params),
        NamedArrays(Symbol("aux:", name) => x for (name, x) in aux_params),
    )
    json = Vector{UInt8}(to_json(network))
    replace_files(arrays_file => encode_arrays(arrays), network_file => json)
    return nothing
end

function save_checkpoint(model::FeedForward, prefix::AbstractString, epoch::Integer)
    if isempty(model.arg_params)
        throw(ArgumentError("cannot save $prefix: the model has no weights. Train it first."))
    end
    return save_checkpoint(model.arch, model.arg_params, model.aux_params, prefix, epoch)
end

"""
    load_checkpoint(prefix, epoch, FeedForward; context=cpu())
    load_checkpoint(prefix, epoch)

Read a checkpoint as a model, or else as the tuple `(network, arg_params, aux_params)`.
"""
function load_checkpoint(prefix::AbstractString, epoch::Integer)
    network_file, arrays_file = checkpoint_files(prefix, epoch)
    network = read_with(from_json ∘ String, network_file)
    states = list_auxiliary_states(network)
    arg_params, aux_params = NamedArrays(), NamedArrays()
    for (key, x) in read_with(decode_arrays, arrays_file)
        name = Symbol(chopprefix(string(key), r"arg:|aux:"))
        params = name in states ? aux_params : arg_params
        params[name] = x
    end
    return network, arg_params, aux_params
end

function load_checkpoint(prefix::AbstractString, epoch::Integer, ::Type{FeedForward}; context=cpu())
    network, arg_params, aux_params = load_checkpoint(prefix, epoch)
    model = FeedForward(network; context)
    model.arg_params, model.aux_params = arg_params, aux_params
    return model
end

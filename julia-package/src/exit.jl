# Ending the process. The library's threads must be idle before C's exit() destroys its objects.

# This object's finalizer calls `finish_work`. Unlike an atexit hook, it runs after all the hooks
# that may still use MXNet.
const UNTIL_EXIT = Ref(nothing)

function finish_work()
    # Other threads must stay out from now on. A finalizer may not wait in `lock`.
    while !trylock(LIBRARY_LOCK)
        GC.safepoint()
    end
    IS_EXITING[] = true
    @ccall libmxnet.MXNDArrayWaitAll()::Cint # Nobody is left to catch a queued error.
    # A worker may still be freeing the arrays of its last job. It has finished once it has done
    # another job, whose array we never free.
    for context in collect(USED_CONTEXTS)
        Array(filled(0, Float32, [1], context))
    end
    @ccall libmxnet.MXNotifyShutdown()::Cint
    return nothing
end

# The library's memory, which Julia's collector cannot see fill up.

"Functions of a GPU that make another package give back the memory that it keeps there for later."
const POOL_TRIMMERS = Any[]

"The error of `call()`. If that is for want of memory on `target`, it tries again with more room."
@inline function with_room(call::F, target::Device)::Ptr{Cvoid} where {F}
    error = call()
    return is_error(error, Raw.IXV_ERROR_MEMORY) ? retry_with_room(call, target, error) : error
end

# A call that fails has changed nothing. It has also waited for the device, so the second attempt
# frees what the queues that the first step released were still using.
@noinline function retry_with_room(call::F, target::Device, error::Ptr{Cvoid})::Ptr{Cvoid} where {F}
    GC.in_finalizer() && return error # it can neither collect nor switch tasks
    for make_room in (collect_garbage, trim_pools)
        Raw.ixv_release(error)
        make_room(target)
        error = call()
        (is_error(error, Raw.IXV_ERROR_MEMORY) && target != cpu()) || break
    end
    return error
end

function collect_garbage(target::Device)::Nothing
    sweep!(registry_of(target))
    GC.gc()
    return Raw.ixv_collect()
end

trim_pools(target::Device)::Nothing = foreach(trim -> invokelatest(trim, target), POOL_TRIMMERS)

# The host overcommits, so there a loop of temporaries would be killed before any call failed.
const BYTES_BETWEEN_COLLECTIONS = 1 << 30
const BYTES_ALLOCATED = Threads.Atomic{Int}(0)

function note_allocation(bytes::Int)::Nothing
    if Threads.atomic_add!(BYTES_ALLOCATED, bytes) > BYTES_BETWEEN_COLLECTIONS
        BYTES_ALLOCATED[] = 0
        GC.gc(false)
    end
    return nothing
end

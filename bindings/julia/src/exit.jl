# At exit even reachable objects are finalized, while other threads run on: streams that a release
# would use, and arrays that another thread or finalizer still needs.

const EXITING = Threads.Atomic{Bool}(false)
const EXITING_TASK = Ref{Task}()
const DELAYING_CALLS = Threads.Atomic{Int}(0)

# A call that itself exits, from a Julia function that it calls back, never ends.
const MOST_DELAY_SECONDS = 10

"Make `call()`, which uses memory or a stream that another package's finalizer frees at exit."
@inline function delaying_exit(call::F)::Nothing where {F}
    Threads.atomic_add!(DELAYING_CALLS, 1)
    try
        EXITING[] && current_task() !== EXITING_TASK[] && refuse_during_exit()
        call()
    finally
        Threads.atomic_sub!(DELAYING_CALLS, 1)
    end
    return nothing
end

@noinline refuse_during_exit() = error("another task is exiting Julia, which frees this array")

const UNREAD_FAULT_STATUS = 1

function watch_exit()::Nothing
    # From this call on, the library keeps the faults of released queues instead of printing them.
    report_ended()
    # For the faults of finalizers and exit hooks that run after ours.
    check(Raw.ixv_set_exit_status(UNREAD_FAULT_STATUS))
    # Julia lets a hook call `exit`, and still runs the remaining ones.
    atexit(status -> abandon_queues() && status == 0 && exit(UNREAD_FAULT_STATUS))
    return nothing
end

"""
Wait for the calls under way and for every queue, print their faults, and say whether there were
any. From here on nothing is released.
"""
function abandon_queues()::Bool
    EXITING_TASK[] = current_task()
    Base.@lock CLOSING Threads.atomic_xchg!(EXITING, true)
    deadline = time() + MOST_DELAY_SECONDS
    while DELAYING_CALLS[] > 0 && time() < deadline
        GC.safepoint()
        Libc.systemsleep(0.001)
    end
    found = Ref(report_ended())
    for registry in (CPU_QUEUES, GPU_QUEUES)
        sync_each(error -> found[] |= report_unread(error), Returns(true), registry)
    end
    return found[]
end

function report_ended()::Bool
    found = false
    while report_unread(Raw.ixv_sync_ended())
        found = true
    end
    return found
end

"Print an error if it is a fault. The library would too, but with its own numbering of axes."
function report_unread(error::Ptr{Cvoid})::Bool
    failure = error == C_NULL ? nothing : exception(error, nothing)
    failure isa Fault || return false
    # Base's `stderr` may have been redirected or closed.
    Core.println(Core.stderr, "IxView: a fault was never read: ", sprint(showerror, failure))
    return true
end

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

"Wait for the calls under way and for every queue. From here on nothing is released."
function abandon_queues()::Nothing
    EXITING_TASK[] = current_task()
    Threads.atomic_xchg!(EXITING, true)
    deadline = time() + MOST_DELAY_SECONDS
    while DELAYING_CALLS[] > 0 && time() < deadline
        GC.safepoint()
        Libc.systemsleep(0.001)
    end
    abandoned = Base.@lock OPEN_QUEUES_LOCK begin
        entries = collect(OPEN_QUEUES)
        empty!(OPEN_QUEUES)
        entries
    end
    GC.@preserve abandoned foreach(entry -> report_unread(Raw.ixv_sync(entry.first)), abandoned)
    return nothing
end

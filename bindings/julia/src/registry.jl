# Every open queue, so that those of ended tasks are released and their faults still reach someone.
#
# Julia has no hook for a task's end, and a finished task that is still referred to keeps its
# storage. So the registry is swept, besides each queue having a finalizer. The library keeps the
# faults of released queues for `ixv_sync_ended`.

"An open queue, by what does not keep its task alive."
mutable struct Entry
    const pointer::Ptr{Cvoid}
    const task::WeakRef
    const for_finalizers::Bool
    # A stream must outlive its queue, and finalizers run in any order, so it is kept here.
    stream::Any
    @atomic state::Symbol # :open, :calling_back or :closed
end

mutable struct Registry
    const entries::Vector{Entry}
    # A finalizer may take a spin lock: it does not switch tasks, and no finalizer runs on a thread
    # that holds one.
    const lock::Threads.SpinLock
    sweep_at::Int # twice what the last sweep left, so that sweeps cost a constant for each queue
end

const FEWEST_TO_SWEEP = 16

Registry() = Registry(Entry[], Threads.SpinLock(), FEWEST_TO_SWEEP)

# Apart, since a CPU statement throws its own fault, so `synchronize` can ignore its queue.
const CPU_QUEUES, GPU_QUEUES = Registry(), Registry()

# Held from taking a queue out of its registry until the library has it, so that `synchronize` finds
# it in one or the other. A release can call other packages' deleters, which rules out a spin lock.
const CLOSING = ReentrantLock()

"Add the current task's new queue."
function register!(registry::Registry, pointer::Ptr{Cvoid}, @nospecialize(stream))::Entry
    entry = Entry(pointer, WeakRef(current_task()), GC.in_finalizer(), stream, :open)
    due = Base.@lock registry.lock length(push!(registry.entries, entry)) >= registry.sweep_at
    due && !entry.for_finalizers && sweep!(registry)
    return entry
end

function has_ended(entry::Entry)::Bool
    task = entry.task.value
    return task === nothing || istaskdone(task::Task) || (@atomic entry.state) === :closed
end

"Release an entry's queue, if nothing else has. The caller holds `CLOSING`."
function close!(entry::Entry)::Nothing
    (EXITING[] || !(@atomicreplace entry.state :open => :closed).success) && return nothing
    Raw.ixv_release(entry.pointer)
    entry.stream = nothing
    return nothing
end

"Release the queues of tasks that have ended. It does not wait for their work."
function sweep!(registry::Registry)::Nothing
    ended = Entry[]
    Base.@lock CLOSING begin
        EXITING[] && return nothing
        Base.@lock registry.lock begin
            filter!(entry -> !has_ended(entry) || (push!(ended, entry); false), registry.entries)
            registry.sweep_at = max(FEWEST_TO_SWEEP, 2 * length(registry.entries))
        end
        foreach(close!, ended)
    end
    return nothing
end

"Give `handle` what `ixv_sync` returns for each open queue that is `chosen`."
function sync_each(handle::F, chosen::C, registry::Registry)::Nothing where {F,C}
    for entry in Base.@lock registry.lock Base.filter(chosen, registry.entries)
        stream = Base.@lock CLOSING begin
            (@atomic entry.state) === :open || continue
            Raw.ixv_retain(entry.pointer)
            entry.stream
        end
        GC.@preserve stream begin
            error = Raw.ixv_sync(entry.pointer)
            Base.@lock CLOSING Raw.ixv_release(entry.pointer)
        end
        # A queue that is being captured cannot be waited for, and is left to whoever replays it.
        is_error(error, Raw.IXV_ERROR_CAPTURE) ? Raw.ixv_release(error) : handle(error)
    end
end

"Wait for the queues that nobody else will read, and throw one of their faults."
function adopt_faults()::Nothing
    sweep!(GPU_QUEUES)
    sync_each(check, entry -> entry.for_finalizers, GPU_QUEUES)
    return check(Raw.ixv_sync_ended())
end

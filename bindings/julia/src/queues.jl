# Devices, and each task's implicit queue on them.

"Where an array lives: [`cpu`](@ref) or a [`gpu`](@ref)."
struct Device
    type::Int32
    id::Int32
end

"The host."
cpu()::Device = Device(Raw.IXV_CPU, 0)

"The CUDA device `id`, numbered from 0 as in CUDA. Using one that is not there is an error."
gpu(id::Integer = 0)::Device = Device(Raw.IXV_CUDA, id)

"How many GPUs can be used; 0 without a driver."
function gpu_count()::Int
    count = Ref{Int32}(0)
    Raw.ixv_release(Raw.ixv_device_count(Raw.IXV_CUDA, count))
    return count[]
end

"A device's name. For a GPU that is not there, the error says what is missing."
function device_name(device::Device)::String
    name = Ref{Ptr{UInt8}}()
    check(Raw.ixv_device_name(device.type, device.id, name))
    return unsafe_string(name[])
end

Base.show(io::IO, device::Device) =
    print(io, device == cpu() ? "IxView.cpu()" : "IxView.gpu($(device.id))")

mutable struct Queue
    const pointer::Ptr{Cvoid}
    const device::Device
    const stream::Any # another package's stream, or nothing for the default one
    const entry::Entry
    label::String
    value::Any # the last scalar that a statement used, and the library's copy of it
    scalar::Ptr{Cvoid}
end

Base.unsafe_convert(::Type{Ptr{Cvoid}}, queue::Queue) = queue.pointer

registry_of(device::Device)::Registry = device == cpu() ? CPU_QUEUES : GPU_QUEUES

# The stream's package may have been loaded after the caller started.
handle_of(@nospecialize(stream))::Ptr{Cvoid} =
    stream === nothing ? C_NULL : invokelatest(stream_handle, stream)

function Queue(device::Device, @nospecialize(stream))
    out, handle = Ref(C_NULL), handle_of(stream)
    check(with_room(() -> Raw.ixv_queue_create(device.type, device.id, handle, out), device))
    entry = register!(registry_of(device), out[], stream)
    return finalizer(close_queue, Queue(out[], device, stream, entry, "", nothing, C_NULL))
end

function close_queue(queue::Queue)::Nothing
    EXITING[] && return nothing
    # Waiting for the lock could switch tasks, so the next collection tries again.
    trylock(CLOSING) || (finalizer(close_queue, queue); return nothing)
    try
        close!(queue.entry)
    finally
        unlock(CLOSING)
    end
    return Raw.ixv_release(queue.scalar)
end

"""
A task's queues. One that is calling a Julia function refuses other work, so that function runs at
the `inner` level, and leaves its exception there.
"""
mutable struct Level
    const queues::Vector{Queue}
    inner::Union{Level,Nothing}
    failed::Bool
    failure::Any
    explained::Union{Vector{Queue},Nothing} # inside `explain`, also those that have left `queues`
end

Level() = Level(Queue[], nothing, false, nothing, nothing)

# Only one caller receives a fault, so tasks share no queue. A finalizer runs on whichever task it
# interrupts, and must not take that task's fault or label either.
level_key()::Symbol = GC.in_finalizer() ? :ixview_finalizer_queues : :ixview_queues
task_level()::Level = get!(Level, task_local_storage(), level_key())::Level
task_queues()::Vector{Queue} = task_level().queues

# A task that makes a stream for each piece of work must not keep them all alive.
const MAX_TASK_QUEUES = 32

"This task's queue on `device` and `stream`, set to name its next operation by `label`."
function task_queue(device::Device, @nospecialize(stream), label::String)::Queue
    queues = task_queues()
    for queue in queues
        queue.device == device && queue.stream === stream && return labelled(queue, label)
    end
    if length(queues) >= MAX_TASK_QUEUES
        check(Raw.ixv_sync(first(queues)))
        popfirst!(queues)
    end
    queue, explained = Queue(device, stream), task_level().explained
    push!(queues, queue)
    explained === nothing || record_plans!(explained, queue)
    return labelled(queue, label)
end

function labelled(queue::Queue, label::String)::Queue
    queue.label == label && return queue
    check(Raw.ixv_queue_set_label(queue, isempty(label) ? C_NULL : label))
    queue.label = label
    return queue
end

"Throw this task's fault on `device`, from any of its streams, if one is known by now."
function poll(device::Device)::Nothing
    for queue in task_queues()
        queue.device == device && check(Raw.ixv_poll(queue))
    end
end

"Wait for what this task has queued on `device`, and throw its fault."
function wait_for(device::Device)::Nothing
    for queue in task_queues()
        queue.device == device && check(Raw.ixv_sync(queue))
    end
end

"""
    IxView.synchronize()

Wait for all that this task has queued, and throw its [`Fault`](@ref) if there is one. Then do the
same for tasks that have ended, and for finalizers. Each call throws one fault, and leaves the
others for the next.
"""
function synchronize()::Nothing
    level = task_level()
    while level !== nothing
        foreach(queue -> check(Raw.ixv_sync(queue)), level.queues)
        level = level.inner
    end
    # What a finalizer throws is only printed, so it takes nobody else's fault.
    return GC.in_finalizer() ? nothing : adopt_faults()
end

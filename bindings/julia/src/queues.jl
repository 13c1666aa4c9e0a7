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
    label::String
    value::Any # the last scalar that a statement used, and the library's copy of it
    scalar::Ptr{Cvoid}
end

Base.unsafe_convert(::Type{Ptr{Cvoid}}, queue::Queue) = queue.pointer

# The stream of each open queue. A stream must outlive its queue, and finalizers run in any order,
# so it stays reachable from here until the queue is released. A finalizer may take a spin lock:
# it does not switch tasks, and no finalizer runs on a thread that holds one.
const OPEN_QUEUES = Dict{Ptr{Cvoid},Any}()
const OPEN_QUEUES_LOCK = Threads.SpinLock()

function Queue(device::Device, @nospecialize(stream))
    out = Ref(C_NULL)
    check(Raw.ixv_queue_create(device.type, device.id, stream_handle(stream)::Ptr{Cvoid}, out))
    Base.@lock OPEN_QUEUES_LOCK OPEN_QUEUES[out[]] = stream
    return finalizer(close_queue, Queue(out[], device, stream, "", nothing, C_NULL))
end

function close_queue(queue::Queue)::Nothing
    stream = Base.@lock OPEN_QUEUES_LOCK pop!(OPEN_QUEUES, queue.pointer, missing)
    stream === missing && return nothing
    GC.@preserve stream begin
        report_unread(Raw.ixv_poll(queue))
        Raw.ixv_release(queue.pointer)
    end
    Raw.ixv_release(queue.scalar)
    return nothing
end

"The library would print this too, but with its own numbering of axes."
function report_unread(error::Ptr{Cvoid})::Nothing
    error == C_NULL && return nothing
    failure = exception(error, nothing)
    failure isa Fault || return nothing
    # Base's `stderr` may switch tasks, which a finalizer must not.
    Core.println(Core.stderr, "IxView: a fault was never read: ", sprint(showerror, failure))
    return nothing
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
end

Level() = Level(Queue[], nothing, false, nothing)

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
    return labelled(last(push!(queues, Queue(device, stream))), label)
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

"""
    IxView.synchronize()

Wait for all that this task has queued, and throw its [`Fault`](@ref) if there is one.
"""
function synchronize()::Nothing
    level = task_level()
    while level !== nothing
        foreach(queue -> check(Raw.ixv_sync(queue)), level.queues)
        level = level.inner
    end
end

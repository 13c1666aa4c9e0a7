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

Base.show(io::IO, device::Device) =
    print(io, device == cpu() ? "IxView.cpu()" : "IxView.gpu($(device.id))")

mutable struct Queue
    const pointer::Ptr{Cvoid}
    const device::Device
    label::String
end

Base.unsafe_convert(::Type{Ptr{Cvoid}}, queue::Queue) = queue.pointer

function Queue(device::Device)
    out = Ref(C_NULL)
    check(Raw.ixv_queue_create(device.type, device.id, C_NULL, out))
    return finalizer(queue -> Raw.ixv_release(queue.pointer), Queue(out[], device, ""))
end

# Only one caller receives a fault, so tasks share no queue. All use the default stream, which
# keeps the work of different tasks in the order in which it was queued.
task_queues()::Vector{Queue} = get!(Vector{Queue}, task_local_storage(), Queue)

"This task's queue on `device`, set to name its next operation by `label`."
function task_queue(device::Device, label::String = "")::Queue
    queues = task_queues()
    found = findfirst(queue -> queue.device == device, queues)
    queue = found === nothing ? last(push!(queues, Queue(device))) : queues[found]
    if queue.label != label
        check(Raw.ixv_queue_set_label(queue, isempty(label) ? C_NULL : label))
        queue.label = label
    end
    return queue
end

poll(queue::Queue)::Nothing = check(Raw.ixv_poll(queue))

"""
    IxView.synchronize()

Wait for all that this task has queued, and throw its [`Fault`](@ref) if there is one.
"""
synchronize()::Nothing = foreach(queue -> check(Raw.ixv_sync(queue)), task_queues())

# Base's array functions, for views and device arrays.

"The `out` that `make(out)` allocates."
function made_by(make::F)::Base.RefValue{Ptr{Cvoid}} where {F}
    out = Ref(C_NULL)
    try
        make(out)
    catch
        Raw.ixv_release(out[]) # a Julia function's exception comes after the array is made
        rethrow()
    end
    return out
end

"The memory of a `DeviceArray`. The collector cannot see it fill up, so it is told."
function allocate(make::F, target::Device)::Node where {F}
    node = as_resident(adopt(made_by(make)))
    poll(target)
    return node
end

"""
The `count` arrays in new memory that `call(queue, outs...)` makes from `operands`, on the device of
those.
"""
function new_arrays(call::C, count::Int, operands::Node...)::Vector{Node} where {C}
    parts, outs = joined(Node[operands...]), [Ref(C_NULL) for _ in 1:count]
    try
        enqueue(queue -> call(queue, outs...), device(parts), "", parts; allocates = true)
    catch
        foreach(out -> Raw.ixv_release(out[]), outs) # as in `made_by`
        rethrow()
    end
    nodes = Node[as_resident(adopt(out)) for out in outs]
    poll(device(parts))
    return nodes
end

new_array(call::C, operands::Node...) where {C} = only(new_arrays(call, 1, operands...))

function as_resident(node::Node)::Node
    settle!(node)
    note_allocation(prod(sizes_of(node)) * sizeof(node.type))
    return node
end

function copy_to_device(node::Node, target::Device)::Node
    return allocate(target) do out
        enqueue(queue -> Raw.ixv_copy(queue, node, out), target, "", node; allocates = true)
    end
end

"Evaluate `node`, or its element at `positions`, into `bytes` of host memory."
function download(node::Node, positions::Vector{Int}, host::Ptr{Cvoid}, bytes::Int)::Nothing
    target, offsets = device(node), reverse(positions) .- 1
    enqueue(target, "", node) do queue
        Raw.ixv_read_at(queue, node, length(offsets), offsets, host, bytes)
    end
    return poll(target)
end

function download!(A::Array, node::Node)
    GC.@preserve A download(node, Int[], Ptr{Cvoid}(pointer(A)), sizeof(A))
    return A
end

function DeviceArray(A::AbstractArray{T,N}; device::Device = gpu()) where {T,N}
    node = describe_or_collect(A)
    # Only the host's memory can be read from another device.
    node.device in (device, cpu()) || (node = in_place(Array(A)))
    return DeviceArray{T,N}(copy_to_device(node, device))
end

function DeviceArray{T}(::UndefInitializer, size::Dims{N}; device::Device = gpu()) where {T,N}
    any(<(0), size) && throw(ArgumentError("an array cannot have the size $size"))
    return DeviceArray{T,N}(uninitialised(dtype(T), Int[size...], device))
end

function uninitialised(code::Int32, sizes::Vector{Int}, target::Device)::Node
    node = allocate(target) do out
        queue, shape = task_queue(target), reverse(sizes)
        check(with_room(() -> Raw.ixv_empty(queue, code, length(shape), shape, out), target))
    end
    node.blank = true
    return node
end

DeviceArray{T}(::UndefInitializer, length::Integer; device::Device = gpu()) where {T} =
    DeviceArray{T}(undef, (Int(length),); device)

Base.Array{T,N}(A::IxArray{S,N}) where {T,S,N} =
    convert(Array{T,N}, download!(Array{S,N}(undef, size(A)), A.node))
Base.collect(A::IxArray) = Array(A)

Base.copy(A::IxArray) = copy_as(home(A), A)

copy_as(::Type{Array}, A::IxArray) = Array(A)
copy_as(::Type{DeviceArray}, A::IxArray) = DeviceArray(A; device = device(A))
# A skipped element leaves its place as it was, and a new array has zero there.
copy_as(::Type, A::IxArray) = initialize!(cleared!(similar(A)), A)

Base.copymutable(A::IxArray) = copy(A)

"`copyto!` for a result that has just been allocated, and so is computed even after a fault."
function initialize!(result::AbstractArray, source::AbstractArray)
    to = describe(result)
    to.blank = true
    run!(to, nothing, converted(describe_or_collect(source), to.type), "")
    return result
end

function Base.similar(A::IxArray, ::Type{T}, size::Dims) where {T}
    H = home(A)
    return H === DeviceArray ? DeviceArray{T}(undef, size; device = device(A)) : H{T}(undef, size)
end

function Base.fill!(A::IxArray{T}, value) where {T}
    run!(A.node, nothing, convert(T, value), "")
    return A
end

Base.copyto!(destination::IxArray, source::AbstractArray) = copy_elements!(destination, source)
Base.copyto!(destination::IxArray, source::IxArray) = copy_elements!(destination, source)
Base.copyto!(destination::AbstractArray, source::IxArray) = copy_elements!(destination, source)

# Base has methods of its own for this destination, which would make the last one ambiguous.
Base.copyto!(destination::PermutedDimsArray, source::IxArray) = copy_elements!(destination, source)
Base.copyto!(destination::PermutedDimsArray{T,N}, source::IxArray{T,N}) where {T,N} =
    copy_elements!(destination, source)

"As in Base, the source goes to the destination's first elements, whatever their shapes."
function copy_elements!(destination::AbstractArray, source::AbstractArray)
    store_elements!(destination, source)
    return destination
end

@noinline function store_elements!(@nospecialize(destination), @nospecialize(source))::Nothing
    count = length(source)::Int
    count <= length(destination) || throw(Core.BoundsError(destination, 1:count))
    to, from = describe(destination)::Node, describe_or_collect(source)::Node
    if !(device(from) in (device(to), cpu()))
        if destination isa Array{from.type} && length(destination) == count
            download!(destination, from)
            return nothing
        end
        from = in_place(Array(source))
    end
    if count < length(destination)
        to = sliced(reshaped(to, [length(destination)]), 1, 1, count, 1)
    end
    return run!(to, nothing, converted(reshaped(from, sizes_of(to)), to.type), "")
end

const ScalarIndex = Union{Integer,CartesianIndex}

function Base.getindex(A::IxArray{T}, I::ScalarIndex...) where {T}
    checkbounds(A, I...)
    position = CartesianIndices(A)[I...]
    value = Ref{T}()
    GC.@preserve value begin
        host = Base.unsafe_convert(Ptr{Cvoid}, value)
        download(A.node, Int[Tuple(position)...], host, sizeof(T))
    end
    return value[]
end

Base.getindex(A::IxArray, I...) = copy(ixview(A, I...))
Base.view(A::IxArray, I::Vararg{Any,M}) where {M} = ixview(A, I...)

function Base.setindex!(A::IxArray, value, I::ScalarIndex...)
    fill!(ixview(A, I...), value)
    return A
end

function Base.setindex!(A::IxArray, values, I...)
    values isa AbstractArray ||
        throw(ArgumentError("to store one value in many places, use `.=` in place of `=`"))
    # `vcat` and its like fill their result piece by piece, which an earlier fault would drop.
    A isa DeviceArray && A.node.blank && wait_for(device(A))
    v = resolved(ixview(A, I...))
    Base.setindex_shape_check(values, size(v)...)
    copyto!(v, values)
    return A
end

function Base.reshape(A::IxArray{T}, size::Dims{N}) where {T,N}
    if any(<(0), size) || prod(size) != length(A)
        throw(DimensionMismatch("cannot reshape size $(Base.size(A)) to $size"))
    end
    node = reshaped(A.node, Int[size...])
    return A isa DeviceArray ? DeviceArray{T,N}(node) : View{T,N,home(A)}(node, mode(A))
end

"Of a view this is a view again. Of a `DeviceArray` it is a copy, as in Base."
function Base.permutedims(A::IxArray{T,N}, order) where {T,N}
    if length(order) != N || !isperm(order)
        throw(ArgumentError("$order is not a permutation of $N axes"))
    end
    v = View{T,N,home(A)}(permuted(A.node, Int[order...]), mode(A))
    return A isa DeviceArray ? DeviceArray(v; device = device(A)) : v
end

const IxVecOrMat{T} = Union{IxArray{T,1},IxArray{T,2}}

Base.transpose(A::IxVecOrMat{T}) where {T} = View{T,2,home(A)}(transposed(A.node), mode(A))
Base.adjoint(A::IxVecOrMat{T}) where {T} =
    View{T,2,home(A)}(conjugated(transposed(A.node)), mode(A))

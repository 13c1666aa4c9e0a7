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
        enqueue(queue -> call(queue, outs...), device(parts), "", parts)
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
    node.allocations = [UInt(Raw.ixv_array_data(node))]
    note_allocation(prod(sizes_of(node)) * sizeof(node.type))
    return node
end

function copy_to_device(node::Node, target::Device)::Node
    computes_records(node) && return filled!(uninitialised(node.type, sizes_of(node), target), node)
    copy = allocate(target) do out
        enqueue(queue -> Raw.ixv_copy(queue, Words(node), out), target, "", node)
    end
    return as_records!(copy, node.type)
end

"Only a statement computes each record once. A copy would do that again for each of its words."
computes_records(node::Node)::Bool = is_record(node) && kind(node) == Raw.IXV_KIND_EXPRESSION

"Zero the new memory that `node` stands for."
function clear!(node::Node)::Node
    bytes = words(node)
    bytes.blank = true
    run!(bytes, nothing, zero(bytes.type), "")
    return node
end

"New memory, with the elements of `source`, and zero where those are skipped."
function filled!(node::Node, source::Node)::Node
    recording() === nothing || refuse_in_block()
    clear!(node).blank = true
    run!(node, nothing, source, "")
    return node
end

"Evaluate `node`, or its element at `positions`, into `bytes` of host memory."
function download(node::Node, positions::Vector{Int}, host::Ptr{Cvoid}, bytes::Int)::Nothing
    target, offsets = device(node), reverse(positions) .- 1
    enqueue(target, "", node) do queue
        Raw.ixv_read_at(queue, Words(node), length(offsets), offsets, host, bytes)
    end
    return poll(target)
end

function download!(A::Array, node::Node)
    if computes_records(node)
        device(node) == cpu() && return (filled!(in_place(A), node); A)
        node = copy_to_device(node, device(node))
    end
    GC.@preserve A download(node, Int[], Ptr{Cvoid}(pointer(A)), sizeof(A))
    return A
end

function DeviceArray(A::AbstractArray{T,N}; device::Device = gpu()) where {T,N}
    node = describe_or_collect(A)
    # Only the host's memory can be read from another device.
    node.device in (device, cpu()) || (node = describe_or_collect(Array(A)))
    Missing <: T && return DeviceArray{nonmissingtype(T),N}(plain_copy(node, device))
    return DeviceArray{T,N}(copy_to_device(node, device))
end

function DeviceArray{T}(::UndefInitializer, size::Dims{N}; device::Device = gpu()) where {T,N}
    any(<(0), size) && throw(ArgumentError("an array cannot have the size $size"))
    return DeviceArray{T,N}(uninitialised(T, Int[size...], device))
end

function uninitialised(@nospecialize(T::Type), sizes::Vector{Int}, target::Device)::Node
    code, shape = T <: Element ? (dtype(T), reverse(sizes)) :
                  (dtype(layout(T).word), push!(reverse(sizes), layout(T).width))
    node = allocate(target) do out
        queue = task_queue(target)
        check(with_room(() -> Raw.ixv_empty(queue, code, length(shape), shape, out), target))
    end
    node.blank = true
    return as_records!(node, T)
end

DeviceArray{T}(::UndefInitializer, size::Integer...; device::Device = gpu()) where {T} =
    DeviceArray{T}(undef, map(Int, size); device)

function Base.Array{T,N}(A::IxArray{S,N}) where {T,S,N}
    R = Missing <: T ? S : nonmissingtype(S)
    return convert(Array{T,N}, download!(Array{R,N}(undef, size(A)), A.node))
end

Base.collect(A::IxArray) = Array(A)

Base.copy(A::IxArray) = recording() === nothing ? copy_as(home(A), A) : recorded_copy(A)

copy_as(::Type{Array}, A::IxArray) = Array(A)

function copy_as(::Type{H}, A::IxArray{T,N}) where {H,T,N}
    if H === DeviceArray || Missing <: T
        return result_array(T, Val(N), copy_to_device(A.node, device(A)))
    end
    # A skipped element leaves its place as it was, and a new array has zero there.
    return initialize!(cleared!(similar(A)), A)
end

Base.copymutable(A::IxArray) = copy(A)

"`copyto!` for a result that has just been allocated, and so is computed even after a fault."
function initialize!(result::AbstractArray, source::AbstractArray)
    to = describe(result)
    to.blank = true
    run!(to, nothing, converted(describe_or_collect(source), to.type), "")
    return result
end

Base.similar(A::IxArray, ::Type{T}, size::Dims) where {T} = new_like(home(A), T, size, device(A))

# Base asks for this to keep a result with no axes an array, as in `A / 2`.
function Base.similar(bc::Broadcasted{Style}, ::Type{T}, axes::Tuple) where {T}
    place_of(x) = x isa AbstractArray ? device(x) : cpu()
    place = fold(place_of, (_, places...) -> farthest(places), bc)
    return new_like(home(bc), T, map(length, axes), place)
end

"The first of these devices that is a GPU, or else the CPU."
farthest(places)::Device = foldl((a, b) -> a == cpu() ? b : a, places; init = cpu())

"An array of the type `H`, or on the host if the library's memory cannot hold a `T`."
function new_like(::Type{H}, ::Type{T}, size::Dims, device::Device) where {H,T}
    Missing <: T && return Array{T}(undef, size)
    H === DeviceArray || return H{T}(undef, size)
    return is_storable(T) ? DeviceArray{T}(undef, size; device) : Array{T}(undef, size)
end

function Base.fill!(A::IxArray{T}, value) where {T}
    statement(() -> run!(A.node, nothing, convert(T, value), ""))
    return A
end

function Base.getindex(A::IxArray, I...)
    any(map(shifts_axes, I)) && return Array(A)[I...]
    return copy(ixview(A, I...))
end

function Base.view(A::IxArray, I::Vararg{Any,M}) where {M}
    any(map(shifts_axes, I)) && return invoke(view, Tuple{AbstractArray,Vararg{Any,M}}, A, I...)
    return ixview(A, I...)
end

function Base.setindex!(A::IxArray, values, I...)
    values isa AbstractArray ||
        throw(ArgumentError("to store one value in many places, use `.=` in place of `=`"))
    store_selected!(A, values, map(from_one, I))
    return A
end

function store_selected!(A::IxArray, values::AbstractArray, I::Tuple)
    # `vcat` and its like fill their result piece by piece, which an earlier fault would drop.
    A isa DeviceArray && A.node.blank && wait_for(device(A))
    v = resolved(ixview(A, I...))
    Base.setindex_shape_check(values, size(v)...)
    return copyto!(v, values)
end

function Base.reshape(A::IxArray{T}, size::Dims{N}) where {T,N}
    if any(<(0), size) || prod(size) != length(A)
        throw(DimensionMismatch("cannot reshape size $(Base.size(A)) to $size"))
    end
    make() = reshaped(A.node, Int[size...])
    A isa DeviceArray && return DeviceArray{T,N}(make())
    return View{T,N,home(A)}(renewable(make), mode(A))
end

"Of a view this is a view again. Of a `DeviceArray` it is a copy, as in Base."
function Base.permutedims(A::IxArray{T,N}, order) where {T,N}
    if length(order) != N || !isperm(order)
        throw(ArgumentError("$order is not a permutation of $N axes"))
    end
    v = View{T,N,home(A)}(renewable(() -> permuted(A.node, Int[order...])), mode(A))
    return A isa DeviceArray ? DeviceArray(v; device = device(A)) : v
end

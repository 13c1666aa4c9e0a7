# Telling Base which memory our arrays read. Before a loop of its own writes an array, it copies any
# source or index that may share memory with that. The library finds overlaps by itself.

Base.dataids(A::DeviceArray) = (UInt(A.address),)
Base.dataids(A::IxArray) = memory_ids(A.node)
Base.dataids(v::MaskedView) = memory_ids(v.masked)

function memory_ids(node::Node)::Tuple{Vararg{UInt}}
    ids = copy(node.allocations)
    for entry in node.borrowed
        append!(ids, Base.dataids(entry.array))
    end
    return Tuple(unique!(ids))
end

"Whether the array that `destination` is a view of may be among some."
function writes_to(destination::Node, ids::Vector{UInt})::Bool
    origin = destination.origin
    return !isdisjoint(origin === nothing ? memory_ids(destination) : Base.dataids(origin[1]), ids)
end

"The elements of `A`, in memory that nothing else has."
snapshot(A::IxArray)::Node = copy_to_device(A.node, device(A))

# Base wants a copy of the same type.
Base.unaliascopy(v::View) = typeof(v)(snapshot(v), size(v), mode(v))
Base.unaliascopy(A::Transposed{T,F}) where {T,F} =
    Transposed(F.instance, Base.unaliascopy(A.parent))

function Base.unaliascopy(v::MaskedView)
    elements = snapshot(v)
    return typeof(v)(elements, Pair{Int,Node}[], elements, mode(v))
end

# Base sees through the other wrappers by itself, but through these not in every version.
for W in around.((PermutedDimsArray, STRUCTURES...), Inner)
    @eval Base.dataids(A::$W) = mapreduce(Base.dataids, (a, b) -> (a..., b...), inner(A))
    @eval Base.unaliascopy(A::$W) = rewrap(A, map(Base.unaliascopy, inner(A))...)
end

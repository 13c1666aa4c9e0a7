# Prepared indices: making one, and asking what it found.

"""
What [`prepare`](@ref) returns: an index with `N` axes that never changes. `H` is as for a
[`View`](@ref). `C` is the type of a mesh's cell, or `Nothing` if each element is one integer.

It has `size`, `length`, `ndims`, [`extent`](@ref), [`mode`](@ref) and [`device`](@ref). What it
found is given by [`isrange`](@ref), `issorted`, `allunique` and [`most_repeats`](@ref), and the
bytes that it holds on its device by `sizeof`. None of these reads an element.
"""
struct Prepared{N,H,C}
    node::Node
    size::Dims{N}
    mode::Symbol
end

"""
    IxView.prepare(index, extent; mode = :checked, device)

Copy an array of integers or of a mesh's cells, check it against `1:extent` and note its order, so
that statements need not test it again and can visit their targets in order. The result is an index
for any axis of that size, and changing `index` afterwards changes nothing.

This waits, and throws a [`BoundsError`](@ref) for an index out of range. `mode` is as for
[`ixview`](@ref), and is fixed here; `:inbounds` is tested all the same. The result lives where
`index` does, unless `device` names a GPU for an index on the host.

    p = IxView.prepare(idx, length(x); device = IxView.gpu())
    ixview(x, p) .+= w
"""
function prepare(
    index::AbstractArray{T,N},
    extent::Integer;
    mode::Symbol = :checked,
    device::Union{Device,Nothing} = nothing,
) where {T,N}
    H = device === nothing ? home(index) : DeviceArray
    node = prepared_node(index, Int(extent), mode, device)
    return Prepared{N,H,first_cell(index)}(node, size(index), mode)
end

@noinline @nospecializeinfer function prepared_node(
    @nospecialize(index::AbstractArray),
    extent::Int,
    mode::Symbol,
    place::Union{Device,Nothing},
)::Node
    T, flags = nonmissingtype(eltype(index)), view_flags(mode, false)
    T === Bool && throw(ArgumentError("a mask cannot be prepared. Prepare `findall(mask)`."))
    if !(T <: Integer || first_cell(index) !== Nothing)
        throw(ArgumentError("only integers and cells can be prepared, not elements of type $T"))
    end
    extent < 0 && throw(ArgumentError("an axis cannot have the size $extent"))
    if extent == 0 && mode in (:clip, :wrap) && !isempty(index)
        throw(ArgumentError("cannot move an index into an axis of size 0"))
    end
    source = describe_or_collect(index)
    T <: Integer && return prepared_by(Raw.ixv_prepare, source, extent, flags, place)
    try
        return prepared_by(Raw.ixv_prepare, corners_of(source), extent, flags, place)
    catch fault
        (fault isa BoundsError && fault.operation == "prepare") || rethrow()
        cell = cld(fault.position, integer_count(T))
        by_cell(name) = name === :position ? cell : getfield(fault, name)
        throw(BoundsError(map(by_cell, fieldnames(BoundsError))...))
    end
end

"""
    IxView.prepare_offsets(offsets, count; mode = :checked, device)

A prepared index of `count` entries, in which those at `offsets[k]:(offsets[k + 1] - 1)` are `k`. So
the `colptr` of a `SparseMatrixCSC` gives the column of each stored entry.

The offsets must start at 1, never fall, and end at `count + 1`. With `mode = :skip` they may span
only a part, and the other entries are skipped. It waits, and `device` is as for [`prepare`](@ref).

    columns = IxView.prepare_offsets(S.colptr, nnz(S))
    IxView.reduce_groups(+, S.nzval, columns)
"""
function prepare_offsets(
    offsets::AbstractVector,
    count::Integer;
    mode::Symbol = :checked,
    device::Union{Device,Nothing} = nothing,
)
    eltype(offsets) <: Whole ||
        throw(ArgumentError("offsets are integers, not elements of type $(eltype(offsets))"))
    mode in (:checked, :skip) ||
        throw(ArgumentError("offsets have the mode :checked or :skip, not $(repr(mode))"))
    count < 0 && throw(ArgumentError("an index cannot have $count entries"))
    H, flags = device === nothing ? home(offsets) : DeviceArray, view_flags(mode, false)
    node = prepared_by(Raw.ixv_prepare_offsets, leaf(offsets), Int(count), flags, device)
    return Prepared{1,H,Nothing}(node, (Int(count),), mode)
end

"What `make`, one of the library's two functions that prepare, gives."
@noinline function prepared_by(
    @nospecialize(make),
    source::Node,
    size::Int,
    flags::UInt32,
    place::Union{Device,Nothing},
)::Node
    target = something(place, device(source))
    # It is complete on return and borrows nothing, so no later use has to be ordered with it.
    made = made_by() do out
        enqueue(queue -> make(queue, source, size, flags, out)::Ptr{Cvoid}, target, "", source)
    end
    node = adopt(made)
    note_allocation(Raw.ixv_prepared_bytes(node))
    poll(target)
    return node
end

Base.size(p::Prepared) = p.size
Base.size(p::Prepared{N}, axis::Integer) where {N} = axis <= N ? p.size[axis] : 1
Base.length(p::Prepared) = prod(p.size)
Base.ndims(::Prepared{N}) where {N} = N

home(::Prepared{N,H}) where {N,H} = H
device(p::Prepared)::Device = device(p.node)
mode(p::Prepared)::Symbol = p.mode

"The size of the axes that a prepared index fits."
extent(p::Prepared)::Int = Raw.ixv_prepared_extent(p.node)

"Whether a prepared index skips none and advances by one step other than 0. It then holds nothing."
isrange(p::Prepared)::Bool = Raw.ixv_prepared_is_range(p.node) != 0

"The most times that a prepared index selects one position."
most_repeats(p::Prepared)::Int = Raw.ixv_prepared_most_repeats(p.node)

Base.issorted(p::Prepared)::Bool = Raw.ixv_prepared_is_sorted(p.node) != 0
Base.allunique(p::Prepared)::Bool = Raw.ixv_prepared_is_unique(p.node) != 0
Base.sizeof(p::Prepared)::Int = Raw.ixv_prepared_bytes(p.node)

function Base.show(io::IO, p::Prepared)
    print(io, size_text(size(p)), " IxView.Prepared for 1:", extent(p))
    print(io, " on ", device(p), ", ", mode(p))
end

function Base.show(io::IO, ::MIME"text/plain", p::Prepared)
    order = isrange(p) ? "a range" : issorted(p) ? "sorted" : "not sorted"
    repeats = allunique(p) ? "unique" : "up to $(most_repeats(p)) repeats"
    print(io, p, "\n  ", order, ", ", repeats, ", ", Base.format_bytes(sizeof(p)))
end

Base.deepcopy_internal(p::Prepared, ::IdDict) = p

Broadcast.broadcastable(::Prepared) =
    throw(ArgumentError("a prepared index has no elements to read. It can only be an index."))

"Refuse the keywords of `ixview` that contradict an index."
check_keywords(_, ::Union{Symbol,Nothing}, ::Bool)::Nothing = nothing

function check_keywords(p::Prepared, mode::Union{Symbol,Nothing}, unique::Bool)::Nothing
    if mode !== nothing && mode !== p.mode
        fixed, given = repr(p.mode), repr(mode)
        advice = "Give the mode to `IxView.prepare`."
        throw(ArgumentError("the index was prepared with mode $fixed, not $given. $advice"))
    end
    if unique && !allunique(p)
        found = "the prepared index selects a position $(most_repeats(p)) times"
        throw(ArgumentError("`unique = true`, but $found"))
    end
    return nothing
end

"The flags of a view through `p`, on an axis of that `size`. The mode and base are its own."
function prepared_flags(p::Prepared, axis::Int, size::Int)::UInt32
    if size != extent(p)
        fitted = "the index was prepared for an axis of size $(extent(p))"
        throw(DimensionMismatch("$fitted, but axis $axis has size $size"))
    end
    return allunique(p) ? Raw.IXV_UNIQUE : UInt32(0)
end

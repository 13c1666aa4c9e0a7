# A mask as an index.
#
# The library's masked view has its parent's shape, and Julia's has only the kept elements. So it is
# used only where the two cannot be told apart. Every other use goes through the kept positions.

"""
What [`ixview`](@ref) returns if an index is a mask. Each use reads the mask anew.

A statement that writes it is one kernel and does not wait, if its sources are the same for each
kept element or have the same mask. Reductions over all of it need no positions either. Any other
use, even `size`, first waits for the kept positions.
"""
struct MaskedView{T,N,H} <: IxArray{T,N}
    whole::Node                   # with `:` for each mask
    masks::Vector{Pair{Int,Node}} # each a vector, by its axis of `whole`
    masked::Node                  # `whole`, skipped where a mask is false
    mode::Symbol
end

home(::MaskedView{T,N,H}) where {T,N,H} = H
device(v::MaskedView)::Device = device(v.masked)
mode(v::MaskedView)::Symbol = v.mode

mask_node(mask::AbstractArray{Bool})::Node = leaf(mask)
mask_node(mask::Mask)::Node =
    mask isa IxArray ? mask.node : packed(BitArray(map(x -> x === true, mask)))
mask_node(mask) = throw(ArgumentError("a mask is an array of Bool, not a $(typeof(mask))"))

"""
    IxView.bits(bytes, count = 8length(bytes) - offset; offset = 0)

The bits of a vector of `UInt8` on any device, as a read-only view of `count` `Bool`s. The lowest
bit of a byte comes first, and the first `offset` bits are left out.
"""
function bits(
    bytes::AbstractVector{UInt8},
    count::Union{Integer,Nothing} = nothing;
    offset::Integer = 0,
)
    source = describe_or_collect(bytes)
    node = derive(Raw.ixv_bits, source, offset, something(count, 8 * extent(source, 1) - offset))
    return View{Bool,1,home(bytes)}(node, :checked)
end

"The first three fields of a `MaskedView`."
const MaskedParts = Tuple{Node,Vector{Pair{Int,Node}},Node}

@noinline @nospecializeinfer function masked_parts(
    @nospecialize(A::AbstractArray),
    @nospecialize(I::Tuple),
    mode::Symbol,
    unique::Bool,
    order::UInt32,
)::MaskedParts
    indices, masks, axis = Any[], Pair{Int,Node}[], 1
    for index in I
        if index isa Mask
            ndims(index) == 0 && throw(ArgumentError("a mask needs at least one axis"))
            push!(masks, axis => mask_node(index))
            append!(indices, fill(:, ndims(index)))
        else
            push!(indices, index)
        end
        axis += index_rank(index)::Int
    end
    whole = view_node(A, Tuple(indices), mode, unique, order)
    whole, masked = try
        flatten_and_mask!(whole, masks)
    catch error
        error isa LibraryError && error.code === :range && throw(Core.BoundsError(A, I))
        rethrow()
    end
    masked.origin = (A, I, mode)
    isempty(masked.reads) && return whole, masks, masked
    again() = masked_parts(A, I, mode, unique, order)
    return whole, masks, renewed_by(masked, again, (whole, masks, masked))
end

"Make each mask a vector. Give `whole` with the same axes merged, and that under the masks."
function flatten_and_mask!(whole::Node, masks::Vector{Pair{Int,Node}})::Tuple{Node,Node}
    for (k, (start, mask)) in enumerate(masks)
        rank(mask) == 1 && continue
        masked_along(whole, start => mask) # refuses a wrong shape, which flattening would hide
        sizes, covered = sizes_of(whole), start:(start + rank(mask) - 1)
        splice!(sizes, covered, prod(sizes[covered]))
        whole, masks[k] = reshaped(whole, sizes), start => flattened(mask)
    end
    return whole, foldl(masked_along, masks; init = whole)
end

function masked_along(parent::Node, (start, mask)::Pair{Int,Node})::Node
    axis = library_axis(parent, start + rank(mask) - 1)
    return inherit!(derive(Raw.ixv_view_masked_axes, parent, axis, mask), mask)
end

"The view through the positions that the masks keep now. It waits for them."
@noinline @nospecializeinfer function resolved_node(@nospecialize(v::MaskedView))::Node
    node = v.whole
    for (axis, mask) in v.masks
        node = at_positions(node, axis, kept_positions(mask, nothing))
    end
    node.origin = v.masked.origin
    return node
end

resolved(A::AbstractArray) = A
resolved(v::MaskedView{T,N,H}) where {T,N,H} = View{T,N,H}(resolved_node(v), v.mode)

# Code that is written for any `IxArray` asks for its `node`, and so gets Base's meaning.
function Base.getproperty(v::MaskedView, name::Symbol)
    name === :node && return resolved_node(v)
    renewal = getfield(v, :masked).renewal
    (name === :mode || renewal === nothing) && return getfield(v, name)
    return getfield(latest(renewal)::MaskedParts, Base.fieldindex(MaskedView, name))
end

reads_of(parts::MaskedParts)::Vector{Any} = parts[3].reads

Base.size(v::MaskedView) = size(resolved(v))

# These would otherwise find the positions more than once.
Base.Array{T,N}(v::MaskedView{S,N}) where {T,S,N} = Array{T,N}(resolved(v))
Base.copy(v::MaskedView) = copy(resolved(v))

function Base.summary(io::IO, v::MaskedView{T,N}) where {T,N}
    print(io, "IxView.MaskedView{", T, ", ", N, "} on ", device(v), ", ", mode(v))
    return print(io, order_text(v.masked))
end

function Base.fill!(v::MaskedView{T}, value) where {T}
    statement(() -> run!(v.masked, nothing, convert(T, value), ""))
    return v
end

store_broadcast!(destination::MaskedView, bc::Broadcasted, label::String)::Nothing =
    statement(() -> store_masked!(destination, bc, label), bc)

@noinline @nospecializeinfer function store_masked!(
    @nospecialize(destination::MaskedView),
    @nospecialize(bc),
    label::String,
)::Nothing
    source = tree(bc, unresolved_leaf)
    if lines_up(source, destination)
        return store!(destination.masked, with_nodes(v -> v.masked, source), label)
    end
    node = destination.node
    return store!(node, with_nodes(v -> v === destination ? node : v.node, source), label)
end

unresolved_leaf(@nospecialize(x)) = x isa MaskedView ? x : leaf(x)

"A tree with `node_of(v)` for each masked view."
function with_nodes(@nospecialize(node_of), @nospecialize(tree))
    tree isa Call || return tree isa MaskedView ? node_of(tree) : tree
    return Call(tree.f, Any[with_nodes(node_of, argument) for argument in tree.arguments])
end

"Whether a tree gives each kept element the same value if it is broadcast to the whole parent."
function lines_up(@nospecialize(tree), @nospecialize(destination::MaskedView))::Bool
    tree isa Call && return all(argument -> lines_up(argument, destination), tree.arguments)
    tree isa Union{Node,MaskedView} || return !has_array(tree)
    to, from = destination.masked, tree isa Node ? tree : tree.masked
    is_record(to) == is_record(from) || return rank(from) == 0
    return Raw.ixv_masked_aligns(Words(to), Words(from)) != 0
end

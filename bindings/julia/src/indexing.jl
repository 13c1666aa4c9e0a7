# `ixview`: Julia's indices as the library's views.

const MODES = (
    checked = Raw.IXV_CHECKED,
    strict = Raw.IXV_STRICT,
    inbounds = Raw.IXV_INBOUNDS,
    skip = Raw.IXV_SKIP,
    clip = Raw.IXV_CLIP,
    wrap = Raw.IXV_WRAP,
)

"""
    ixview(A, I...; mode = :checked, unique = false, ordered = false, reproducible = false)

The elements that `view(A, I...)` selects, as an array whose dotted statements run as one kernel.
Index arrays are read and checked inside that kernel, at each use.

An index is an integer, a range, `:`, a `CartesianIndex`, an array of integers or of
`CartesianIndex`, another view, a [`lazy`](@ref) expression, or what [`prepare`](@ref) gives. It can
also be a mask, which gives a [`MaskedView`](@ref). An array of tuples or static vectors of integers
has one for each axis, as a `CartesianIndex` does, or else the corners of a mesh's cells. Where an
integer is `missing`, so is the element that is read, and nothing is written.

`mode` says what an index out of range does:

- `:checked`: that element is skipped, the others are done, and a [`BoundsError`](@ref) is thrown
- `:strict`: likewise, but nothing is written
- `:inbounds`: you promise that there is none. This is the default under `@inbounds`.
- `:skip`: that element is skipped, with no error
- `:clip`, `:wrap`: it is moved into range, as by `clamp` and `mod1`

A prepared index keeps its own mode, and any other is refused.

`unique = true` promises that no element is selected twice. With `ordered = true`, a statement that
writes this view, or a view of it, applies repeats in column-major order and rounds at each step, so
sums are Base's bit for bit and the last assignment wins. The CPU does so anyway, but for `Float16`.
With `reproducible = true` it gives the same bits on every run, in a grouping of the library's that
is as fast however often an index repeats.

Before `.+=` and its like, Julia takes keywords only after a comma:
`ixview(A, i, mode = :wrap) .+= 1`.
"""
Base.@propagate_inbounds function ixview(
    A::AbstractArray,
    I::Vararg{Any,M};
    mode::Union{Symbol,Nothing} = nothing,
    unique::Bool = false,
    ordered::Bool = false,
    reproducible::Bool = false,
) where {M}
    default = :inbounds
    @boundscheck default = :checked
    map(index -> check_keywords(index, mode, unique), I)
    T, N, H = view_eltype(A, I...), view_rank(I...), view_home(A, I...)
    V = has_mask(I...) ? MaskedView{T,N,H} : View{T,N,H}
    return new_view(V, A, I, something(mode, default), unique, order_flags(ordered, reproducible))
end

order_flags(ordered::Bool, reproducible::Bool)::UInt32 =
    ordered * Raw.IXV_ORDERED | reproducible * Raw.IXV_REPRODUCIBLE

function new_view(::Type{V}, A, I::Tuple, mode::Symbol, unique::Bool, order::UInt32) where {V}
    V <: MaskedView && return V(masked_parts(A, I, mode, unique, order)..., mode)
    if A isa Array{<:Element} && I isa Tuple{AbstractVector{<:Whole}} && is_host_vector(I[1])
        return selection(V, A, I[1], mode, unique, order)
    end
    node = index_node(A, I, mode, unique, order)
    # Asking the library for the size would make a recipe's description.
    size = node.recipe === nothing ? size_tuple(node, Val(ndims(V))) : recipe_size(V, I)
    return V{Node}(node, size, view_mode(mode, I...))
end

index_node(A, I::Tuple, mode::Symbol, unique::Bool, order::UInt32)::Node =
    renewable(() -> view_node(A, I, mode, unique, order))

"An array whose elements are several integers each, if they are `isbits`."
const Tuples = AbstractArray{<:Union{Tuple{Vararg{Integer}},AbstractVector{<:Integer}}}

integer_count(::Type{T}) where {T<:Tuple} = fieldcount(T)
integer_count(::Type{T}) where {T<:AbstractVector} = sizeof(T) ÷ sizeof(eltype(T))
is_tuples(index)::Bool =
    index isa Tuples && is_storable(eltype(index)) && !(eltype(index) <: AbstractRange)

"How many of the parent's axes some indices take, if each tuple is a coordinate."
axis_count() = 0
axis_count(index, rest...) = own_axes(index) + axis_count(rest...)

own_axes(index) =
    is_tuples(index) ? integer_count(eltype(index)) : index isa Mask ? ndims(index) : 1
own_axes(::Union{CartesianIndex{K},AbstractArray{CartesianIndex{K}}}) where {K} = K

"The type of an element of the index that has a mesh's cells, or `Nothing`."
cell_type(A::AbstractArray, I::Vararg{Any,M}) where {M} =
    first_cell((axis_count(I...) == ndims(A) ? map(if_prepared, I) : I)...)

if_prepared(index) = index isa Prepared ? index : nothing

first_cell() = Nothing
first_cell(::Prepared{N,H,C}, rest...) where {N,H,C} = C === Nothing ? first_cell(rest...) : C
first_cell(index, rest...) =
    is_tuples(index) && integer_count(eltype(index)) > 1 ? eltype(index) : first_cell(rest...)

function view_eltype(A::AbstractArray{T}, I::Vararg{Any,M}) where {T,M}
    R = at_corners(cell_type(A, I...), T)
    return has_null_index(I...) ? Union{Missing,R} : R
end

has_null_index() = false
has_null_index(index, rest...) =
    index isa AbstractArray && !(index isa Mask) && may_be_missing(index) || has_null_index(rest...)

at_corners(::Type{Nothing}, ::Type{T}) where {T} = T
at_corners(::Type{C}, ::Type{T}) where {C<:Tuple,T} = NTuple{fieldcount(C),T}
at_corners(::Type{C}, ::Type{T}) where {C<:AbstractVector,T} = Base.promote_op(map, Returns{T}, C)

has_mask() = false
has_mask(index, rest...) = index isa Mask || has_mask(rest...)

"The mode that a view reports: its first prepared index's, unless `mode` governs an index array."
view_mode(mode::Symbol, I::Vararg{Any,M}) where {M} =
    I isa Tuple{Vararg{Union{Prepared,Colon,Integer,CartesianIndex,AbstractRange}}} ?
    prepared_mode(mode, I...) : mode

prepared_mode(mode::Symbol) = mode
prepared_mode(mode::Symbol, _, rest...) = prepared_mode(mode, rest...)
prepared_mode(::Symbol, index::Prepared, _...) = index.mode

view_home() = Array
view_home(part, rest...) = common_home(home(part), view_home(rest...))

view_rank() = 0
view_rank(index, rest...) = index_rank(index) + view_rank(rest...)

index_rank(::Any) = 0
index_rank(::Colon) = 1
index_rank(::Mask) = 1
index_rank(index::Union{AbstractArray,Prepared}) = ndims(index)
index_rank(::Tuple{Vararg{Integer}}) = 1

function view_flags(mode::Symbol, unique::Bool)::UInt32
    position = findfirst(==(mode), keys(MODES))
    if position === nothing
        known = join(map(repr, keys(MODES)), ", ", " and ")
        throw(ArgumentError("there is no mode $(repr(mode)). The modes are $known."))
    end
    return values(MODES)[position] | Raw.IXV_ONE_BASED | (unique ? Raw.IXV_UNIQUE : UInt32(0))
end

"""
Index an axis by distinct positions that the library has found. They are in range, but with
`:inbounds` a result would be dropped after a fault.
"""
at_positions(node::Node, axis::Int, positions::Node)::Node =
    indexed(node, axis, [positions], view_flags(:checked, true))

@noinline @nospecializeinfer function view_node(
    @nospecialize(A::AbstractArray),
    @nospecialize(I::Tuple),
    mode::Symbol,
    unique::Bool,
    order::UInt32,
)::Node
    parent = (A isa AbstractRange || isbits(A) ? describe_or_collect(A) : describe(A))::Node
    indices = Any[I...]
    cells = any(index -> index isa Union{Tuples,Prepared}, indices) ? find_cells!(indices, A) : 0
    node = index_into(parent, indices, mode, unique)
    node === nothing && throw(Core.BoundsError(A, I))
    if cells != 0
        T = nonmissingtype(view_eltype(A, I...))
        node = along_axis(node, view_rank(I[1:(cells - 1)]...) + 1, T)
        node.has_corners = true
    end
    is_record(node) && is_nullable(node) && refuse_null_records(node.type)
    node === parent || (node.origin = (A, I, mode))
    if order != 0
        node === parent && (node = twin(parent))
        node.order |= order
    end
    return node
end

refuse_null_records(T::DataType) = throw(
    ArgumentError(
        "only a number can be `missing`, not a $T. " *
        "Write `coalesce.(index, 0)` with `mode = :skip` for an index that may be missing.",
    ),
)

"Mark the index that has a mesh's cells, and give its number, or 0."
function find_cells!(indices::Vector{Any}, @nospecialize(A::AbstractArray))::Int
    cell_type(A, indices...) === Nothing && return 0
    found = Base.findall(index -> first_cell(index) !== Nothing, indices)
    if length(found) > 1 || !is_storable(view_eltype(A, indices...))
        types = join((first_cell(indices[k]) for k in found), " and ")
        throw(ArgumentError("cannot index $(counted(ndims(A), "axis", "axes")) by $types"))
    end
    index = indices[found[1]]
    index isa Prepared || (indices[found[1]] = Cells(corners_of(describe_or_collect(index))))
    return found[1]
end

corners_of(cells::Node)::Node =
    layout(cells.type).is_uniform ? words(cells) : stacked(fields(cells))

"Append an index in the form that `index_axis` takes, as one entry or one for each axis."
add_index!(list::Vector{Any}, index::Union{Colon,Integer,Prepared,Cells}) = push!(list, index)
add_index!(list::Vector{Any}, index::Tuple{Vararg{Integer}}) = add_index!(list, Int[index...])
add_index!(list::Vector{Any}, index::OrdinalRange{<:Integer}) = push!(list, index)
add_index!(list::Vector{Any}, index::CartesianIndex) = append!(list, Tuple(index))
add_index!(list::Vector{Any}, index::CartesianIndices) = append!(list, index.indices)
add_index!(list::Vector{Any}, index::AbstractArray{<:CartesianIndex}) =
    push!(list, Paired(fields(describe_or_collect(index))))
add_index!(list::Vector{Any}, index::Tuples) =
    is_tuples(index) ? push!(list, Paired(fields(describe_or_collect(index)))) : refuse_index(index)
add_index!(list::Vector{Any}, index::AbstractArray{<:Union{Missing,Integer}}) =
    push!(list, Paired([describe_or_collect(index)]))
add_index!(list::Vector{Any}, index::AbstractArray{Any}) = add_index!(list, Array{Int}(index))
add_index!(list::Vector{Any}, index::Base.IdentityUnitRange) =
    (Base.require_one_based_indexing(index); push!(list, index))
add_index!(::Vector{Any}, index) = refuse_index(index)

refuse_index(index) = throw(
    ArgumentError(
        "an index must be an integer, a range, `:`, a CartesianIndex, an array of integers, " *
        "tuples or CartesianIndex, a mask, or prepared, not a $(typeof(index))",
    ),
)

"Whether an index gives axes that may start elsewhere than at 1, which only Base's views can have."
shifts_axes(index)::Bool = index isa Base.IdentityUnitRange

from_one(index) = shifts_axes(index) ? UnitRange(index) : index

axes_taken(@nospecialize(index))::Int = index isa Paired ? length(index.components) : 1

"`view(parent, indices...)`, or nothing if the host can already see that it is out of bounds."
function index_into(
    parent::Node,
    indices::Vector{Any},
    mode::Symbol,
    unique::Bool,
)::Union{Node,Nothing}
    list = Any[]
    for index in indices
        index isa Bool && throw(ArgumentError("the Bool `$index` is not an index"))
        add_index!(list, index)
    end
    axis = 0
    for index in list
        axis += axes_taken(index)
    end
    node = with_rank(parent, axis)
    flags = view_flags(mode, unique)
    # Going from the last axis to the first leaves each its own number, for faults to report.
    for index in reverse!(list)
        node === nothing && break
        axis -= axes_taken(index)
        node = index_axis(node, axis + 1, index, flags)
    end
    return node
end

"As in Base, one index is linear, and axes of size 1 at the end may be added or left out."
function with_rank(node::Node, count::Int)::Union{Node,Nothing}
    rank(node) == count && return node
    sizes = sizes_of(node)
    count == 1 && return reshaped(node, [prod(sizes)])
    all(==(1), sizes[(count + 1):end]) || return nothing
    return reshaped(node, Int[get(sizes, axis, 1) for axis in 1:count])
end

index_axis(node::Node, ::Int, ::Colon, ::UInt32) = node

function index_axis(node::Node, axis::Int, index::Paired, flags::UInt32)
    if flags & (Raw.IXV_CLIP | Raw.IXV_WRAP) != 0
        for (k, component) in enumerate(index.components)
            (extent(node, axis + k - 1) > 0 || 0 in sizes_of(component)) && continue
            throw(ArgumentError("cannot move an index into axis $(axis + k - 1), of size 0"))
        end
    end
    return indexed(node, axis, index.components, flags)
end

index_axis(node::Node, axis::Int, index::Cells, flags::UInt32) =
    index_axis(node, axis, Paired([index.corners]), flags | Raw.IXV_ROW_POSITIONS)

index_axis(node::Node, axis::Int, index::Prepared, ::UInt32) =
    indexed(node, axis, [index.node], prepared_flags(index, axis, extent(node, axis)))

tolerates_strays(flags::UInt32)::Bool = flags & (Raw.IXV_SKIP | Raw.IXV_CLIP | Raw.IXV_WRAP) != 0

function index_axis(node::Node, axis::Int, index::Integer, flags::UInt32)
    1 <= index <= extent(node, axis) && return selected(node, axis, Int(index))
    tolerates_strays(flags) || return nothing
    return index_axis(node, axis, Paired([scalar(index)]), flags)
end

function index_axis(node::Node, axis::Int, index::OrdinalRange, flags::UInt32)
    isempty(index) && return sliced(node, axis, 1, 0, 1)
    if 1 <= minimum(index) && maximum(index) <= extent(node, axis)
        return sliced(node, axis, Int(first(index)), Int(length(index)), Int(step(index)))
    end
    tolerates_strays(flags) || return nothing
    return index_axis(node, axis, Paired([describe_or_collect(index)]), flags)
end

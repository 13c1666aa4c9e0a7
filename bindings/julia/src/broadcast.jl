# Dot syntax. A statement with a view or device array anywhere in it comes here whole.

struct Style <: Broadcast.AbstractArrayStyle{Any} end

Broadcast.BroadcastStyle(::Type{<:IxArray}) = Style()

"Base's lazy broadcast as a tree of calls, whose types no longer spell out the expression."
@nospecializeinfer function tree(@nospecialize(x), @nospecialize(leaf) = leaf)
    x isa Broadcasted || return leaf(x)
    f, arguments = x.f, Any[]
    for k in 1:nfields(x.args)
        push!(arguments, tree(getfield(x.args, k), leaf))
    end
    f === Base.literal_pow && return literal_power(arguments[2], typeof(arguments[3]).parameters[1])
    # `@.` makes one call of `a + b + c`.
    while length(arguments) > 2 && among(f, ASSOCIATIVE)
        pushfirst!(arguments, Call(f, splice!(arguments, 1:2)))
    end
    return Call(f, arguments)
end

leaf(@nospecialize(x)) = x
leaf(x::Ref) = x[]
leaf(x::AbstractArray) = is_readable(eltype(x)) ? describe_or_collect(x) : Unstorable(on_host(x))
leaf(x::BitArray) = packed(x)
leaf(x::Union{UnitRange{Int},Base.OneTo{Int}}) = counter(first(x), length(x))
leaf(x::Tuple{Vararg{Number}}) = leaf(collect(promote(x...)))
leaf(x::Tuple) = length(x) == 1 ? x[1] : leaf(collect(x))

"Base multiplies a literal cube out, and inverts first for a negative literal, even an integer."
function literal_power(@nospecialize(x), power::Int)::Call
    power == 3 && return Call(cube, Any[x])
    power == -1 && return Call(inv, Any[x])
    return power < 0 ? Call(^, Any[Call(inv, Any[x]), -power]) : Call(^, Any[x, power])
end

as_node(@nospecialize(x))::Node = x isa Node ? x : constant(x)

@inline function store_broadcast!(destination, bc::Broadcasted, label::String)::Nothing
    store_small!(destination, bc) && return nothing
    statement(bc) do
        store_directly!(destination, bc.f, bc.args, label) || store_tree!(destination, bc, label)
    end
end

@noinline @nospecializeinfer function store_tree!(
    @nospecialize(destination),
    @nospecialize(bc),
    label::String,
)
    node = writable_node(destination)::Union{Node,Nothing}
    return node === nothing ? store_through_host!(destination, bc) : store!(node, tree(bc), label)
end

@inline function Broadcast.materialize!(::Style, destination, bc::Broadcasted)
    store_broadcast!(destination, bc, "")
    return destination
end

Base.copyto!(destination::AbstractArray, bc::Broadcasted{Style}) =
    Broadcast.materialize!(Style(), destination, bc)
Base.copyto!(destination::IxArray, bc::Broadcasted{Nothing}) =
    Broadcast.materialize!(Style(), destination, bc)

# The library joins the shapes, so Base need not compile code for it.
Broadcast.instantiate(bc::Broadcasted{Style}) = bc

function Base.copy(bc::Broadcasted{Style})
    v = lazy_view(bc, recording() !== nothing)
    # An array would have only the counts of dates and times.
    has_column(bc) && v isa Nullable{1} && has_unit(v.node) && return Column(v)
    return ndims(v) == 0 ? v[] : v isa View ? copy(v) : v
end

"A dotted expression as a view, or as an `Array` if the library could not hold its elements."
@inline function lazy_view(bc::Broadcasted, is_kept::Bool = true)
    T = wanted_eltype(bc)
    value = is_storable(T) ? expression(bc, T)::Node : expression(bc, nothing)
    value isa Unstorable && return value.array
    again() = expression(bc, value.type)
    is_fixed = !is_kept || isempty(value.reads)
    return typed_view(is_fixed ? value : renewed_by(value, again, value), bc)
end

"The value of `bc`, with elements `T` unless that is nothing."
@noinline @nospecializeinfer function expression(@nospecialize(bc::Broadcasted), @nospecialize(T))
    calls = tree(bc)
    value = evaluate(within(calls, () -> stretched(scalar(true), joined_sizes(arrays_in(calls)))))
    value isa Unstorable && T === nothing && return value
    return assuming(T === nothing ? as_node(value) : converted(value, T), references(bc))
end

arrays_in(@nospecialize(tree))::Vector{Any} =
    tree isa Call ? mapreduce(arrays_in, vcat, tree.arguments; init = Any[]) : Any[tree]

"""
    IxView.lazy.(expression)

A dotted expression as a read-only view, computed inside each kernel that uses it. With integers,
tuples of them or `CartesianIndex`, it can be an index:

    ixview(grid, IxView.lazy.(floor.(Int, x ./ h) .+ 1)) .+= mass
"""
lazy(::Any) = throw(ArgumentError("`lazy` needs a dot: write `IxView.lazy.(expression)`"))

Broadcast.broadcasted(::typeof(lazy), x) = x

function Broadcast.broadcasted(::typeof(lazy), bc::Broadcasted)
    has_search(bc) && refuse_lazy_search()
    return result_rank(bc) < 0 && !has_reference(bc) ? Broadcast.materialize(bc) : lazy_view(bc)
end

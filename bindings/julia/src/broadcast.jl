# Dot syntax. A statement with a view or device array anywhere in it comes here whole.

struct Style <: Broadcast.AbstractArrayStyle{Any} end

Broadcast.BroadcastStyle(::Type{<:IxArray}) = Style()

"Base's lazy broadcast as a tree of calls, whose types no longer spell out the expression."
function tree(@nospecialize(x), @nospecialize(leaf) = leaf)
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
leaf(x::AbstractArray) = describe_or_collect(x)
leaf(x::BitArray) = packed(x)
leaf(x::Union{UnitRange{Int},Base.OneTo{Int}}) = counter(first(x), length(x))
leaf(x::Tuple) = describe_or_collect(collect(promote(x...)))

"Base multiplies a literal cube out, and inverts first for a negative literal, even an integer."
function literal_power(@nospecialize(x), power::Int)::Call
    power == 3 && return Call(cube, Any[x])
    power == -1 && return Call(inv, Any[x])
    return power < 0 ? Call(^, Any[Call(inv, Any[x]), -power]) : Call(^, Any[x, power])
end

as_node(@nospecialize(x))::Node = x isa Node ? x : scalar(x)

@inline function store_broadcast!(destination, bc::Broadcasted, label::String)::Nothing
    store_directly!(destination, bc.f, bc.args, label) || store_tree!(destination, bc, label)
    return nothing
end

@noinline function store_tree!(@nospecialize(destination), @nospecialize(bc), label::String)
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
    v = typed_view(as_node(evaluate(tree(bc))), bc)
    return ndims(v) == 0 ? v[] : copy(v)
end

"""
    IxView.lazy.(expression)

A dotted expression as a read-only view, computed inside each kernel that uses it. With integers,
or as `CartesianIndex.(i, j)`, it can be an index:

    ixview(grid, IxView.lazy.(floor.(Int, x ./ h) .+ 1)) .+= mass
"""
lazy(::Any) = throw(ArgumentError("`lazy` needs a dot: write `IxView.lazy.(expression)`"))

Broadcast.broadcasted(::typeof(lazy), x) = x

function Broadcast.broadcasted(::typeof(lazy), bc::Broadcasted)
    has_search(bc) && refuse_lazy_search()
    if bc.f === CartesianIndex
        components = Node[as_node(evaluate(part)) for part in tree(bc).arguments]
        return LazyCartesian{max(result_rank(bc), 0),home(bc)}(Paired(components))
    end
    value = evaluate(tree(bc))
    return result_rank(bc) < 0 ? value : typed_view(value::Node, bc)
end

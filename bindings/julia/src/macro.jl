# `@ixviews`.

"""
    @ixviews expression

Like `@views`: each `A[I...]` on an array of numbers becomes `ixview(A, I...)`, unless all its
indices are scalars. A dotted expression inside the brackets is [`lazy`](@ref), except for a search,
and a mask of plain arrays that does not fuse. A fault in a dotted assignment names its source line.

    @ixviews out[dst] .+= w .* x[src]
"""
macro ixviews(expression)
    return esc(rewrite(expression, __source__, __module__))
end

"""
Stands in for what is indexed. The brackets stay, so Julia itself resolves `begin` and `end`.
`otherwise` indexes whatever gets no view.
"""
struct Indexer{A,F}
    parent::A
    otherwise::F
end

Base.firstindex(x::Indexer, axis...) = firstindex(x.parent, axis...)
Base.lastindex(x::Indexer, axis...) = lastindex(x.parent, axis...)

"A dotted index that is not computed until it is known what it indexes."
struct Deferred{B}
    expression::B
end

function defer end
Broadcast.broadcasted(::typeof(defer), x) = Deferred(x)

as_index(x) = x
as_index(x::Deferred) =
    is_foreign_mask(x.expression) || has_search(x.expression) ? as_value(x) : lazy.(x.expression)
as_value(x) = x
as_value(x::Deferred) = Broadcast.materialize(x.expression)

is_mask(x) = x isa Mask
is_mask(x::Deferred) = is_mask(x.expression)
is_mask(bc::Broadcasted) = result_eltype(bc) <: Union{Bool,Missing}

"Whether this is a mask that only its arrays' own package can compute, like `names .== \"a\"`."
is_foreign_mask(_) = false
is_foreign_mask(::Broadcasted{Style}) = false
is_foreign_mask(bc::Broadcasted) = is_mask(bc) && !fold(leaf_fuses, call_fuses, bc)

leaf_fuses(x)::Bool = x isa Union{Element,AbstractArray{<:Element},Ref{<:Union{typeof(^),Val}}}
call_fuses(f, arguments::Bool...)::Bool =
    all(arguments) && (f === Base.literal_pow || haskey(RULES, f))

Base.@propagate_inbounds function Base.getindex(x::Indexer, I::Vararg{Any,M}) where {M}
    A = x.parent
    if A isa AbstractArray{<:Element}
        A isa BitArray && any(map(is_mask, I)) && return view(A, map(as_value, I)...)
        J = map(as_index, I)
        # A slice of a range is a range, which is the best index there is.
        slice = A isa AbstractRange && J isa Tuple{AbstractRange}
        slice |= any(map(shifts_axes, J))
        return slice || J isa Tuple{Vararg{ScalarIndex}} ? x.otherwise(A, J...) : ixview(A, J...)
    end
    return x.otherwise(A, map(as_value, I)...)
end

"A destination, and the source line of the statement that writes it."
struct Labelled{A}
    destination::A
    label::String
end

function Broadcast.materialize!(x::Labelled, bc::Broadcasted{<:Any})
    ours = x.destination isa IxArray || bc isa Broadcasted{Style}
    ours || return Broadcast.materialize!(x.destination, bc)
    store_broadcast!(x.destination, bc, x.label)
    return x.destination
end

Broadcast.materialize!(x::Labelled, source) =
    Broadcast.materialize!(x, Broadcasted(identity, (Broadcast.broadcastable(source),)))

rewrite(other, ::LineNumberNode, ::Module) = other

function rewrite(ex::Expr, line::LineNumberNode, caller::Module)
    head = string(ex.head)
    if ex.head === :quote || is_macro(ex, "@view")
        return ex
    elseif is_macro(ex, "@__dot__")
        return rewrite(macroexpand(caller, ex; recursive = false), line, caller)
    elseif ex.head === :ref
        return rewrite_brackets(ex, getindex, line, caller)
    elseif endswith(head, '=') && length(ex.args) == 2
        startswith(head, '.') && return rewrite_statement(ex, line, caller)
        return Expr(ex.head, ex.args[1], rewrite(ex.args[2], line, caller))
    end
    result = Expr(ex.head)
    for argument in ex.args
        argument isa LineNumberNode && (line = argument)
        push!(result.args, rewrite(argument, line, caller))
    end
    return result
end

is_macro(ex::Expr, name::String)::Bool = ex.head === :macrocall && ex.args[1] === Symbol(name)

function is_dotted(ex)::Bool
    Meta.isexpr(ex, :., 2) && return Meta.isexpr(ex.args[2], :tuple)
    return Meta.isexpr(ex, :call) && ex.args[1] isa Symbol && startswith(string(ex.args[1]), '.')
end

function rewrite_brackets(ex::Expr, otherwise::Function, line::LineNumberNode, caller::Module)::Expr
    parent, indices... = Any[rewrite(argument, line, caller) for argument in ex.args]
    deferred = Any[is_dotted(index) ? :($defer.($index)) : index for index in indices]
    return Expr(:ref, :($Indexer($parent, $otherwise)), deferred...)
end

function rewrite_statement(ex::Expr, line::LineNumberNode, caller::Module)::Expr
    left, source = ex.args[1], rewrite(ex.args[2], line, caller)
    if Meta.isexpr(left, :ref)
        left = rewrite_brackets(left, Base.dotview, line, caller)
    else
        left = rewrite(left, line, caller)
    end
    destination = gensym(:destination)
    if ex.head !== :.=
        source = Expr(:call, Symbol(chop(string(ex.head))), destination, source)
    end
    label = "$(line.file):$(line.line)"
    return :(
        let $destination = $left
            $Labelled($destination, $label) .= $source
        end
    )
end

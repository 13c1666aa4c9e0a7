# `@ixviews`.

"""
    @ixviews expression

Like `@views`: each `A[I...]` on an array of `isbits` elements becomes `ixview(A, I...)`, unless all
its indices are scalars. A dotted expression inside the brackets is [`lazy`](@ref), except for a
search, and a mask of plain arrays that calls more than the built-in functions. A fault in a dotted
assignment names its source line.

    @ixviews out[dst] .+= w .* x[src]
"""
macro ixviews(expression)
    return esc(rewrite(expression, Context(__source__, __module__, nothing)))
end

"""
Stands in for what is indexed. The brackets stay, so Julia itself resolves `begin` and `end`.
`otherwise` indexes whatever gets no view.
"""
struct Indexer{A,F}
    parent::A
    otherwise::F
end

"The same inside `@fused`, where nothing may be computed at once."
struct BlockIndexer{A,F}
    parent::A
    otherwise::F
end

Base.firstindex(x::Union{Indexer,BlockIndexer}, axis...) = firstindex(x.parent, axis...)
Base.lastindex(x::Union{Indexer,BlockIndexer}, axis...) = lastindex(x.parent, axis...)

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

"Whether brackets on `A` can give a view. Base keeps other packages' arrays of their own elements."
is_viewable(_)::Bool = false
is_viewable(A::AbstractArray)::Bool = eltype(A) <: Element || is_storable(eltype(A)) && is_memory(A)

is_memory(A::AbstractArray)::Bool = A isa Union{DenseArray,IxArray}
is_memory(A::Union{SubArray,Base.ReshapedArray,PermutedDimsArray})::Bool = is_memory(parent(A))
is_memory(A::Base.ReinterpretArray)::Bool = A isa StridedArray && is_memory(parent(A))

Base.@propagate_inbounds function Base.getindex(x::Indexer, I::Vararg{Any,M}) where {M}
    A = x.parent
    is_viewable(A) || return x.otherwise(A, map(as_value, I)...)
    A isa BitArray && any(map(is_mask, I)) && return view(A, map(as_value, I)...)
    J = map(as_index, I)
    # A part of a range or a static array is one again, which is better than any view.
    is_static = isbits(A) && isbits(J)
    is_bases = is_static || any(map(shifts_axes, J)) || J isa Tuple{Vararg{ScalarIndex}}
    return is_bases ? x.otherwise(A, J...) : ixview(A, J...)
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

"The variables that a `@fused` block has read so far, and those that it has assigned."
struct Variables
    read::Set{Symbol}
    own::Set{Symbol}
end

Variables() = Variables(Set(), Set())

"Where an expression stands."
struct Context
    line::LineNumberNode
    caller::Module
    variables::Union{Variables,Nothing} # only in a block
end

in_block(context::Context)::Bool = context.variables !== nothing

rewrite(other, ::Context) = other

function rewrite(name::Symbol, context::Context)
    in_block(context) && push!(context.variables.read, name)
    return name
end

function rewrite(ex::Expr, context::Context)
    head = string(ex.head)
    if ex.head === :quote || is_macro(ex, "@view")
        return ex
    elseif is_macro(ex, "@__dot__")
        return rewrite(macroexpand(context.caller, ex; recursive = false), context)
    elseif in_block(context) && (own = rewrite_in_block(ex, context)) !== nothing
        return own
    elseif ex.head === :ref
        return rewrite_brackets(ex, getindex, context)
    elseif endswith(head, '=') && length(ex.args) == 2
        startswith(head, '.') && return rewrite_statement(ex, context)
        return Expr(ex.head, ex.args[1], rewrite(ex.args[2], context))
    end
    return rewrite_parts(rewrite, ex, context)
end

function rewrite_parts(rewrite_part::Function, ex::Expr, context::Context)::Expr
    result = Expr(ex.head)
    for argument in ex.args
        if argument isa LineNumberNode
            context = Context(argument, context.caller, context.variables)
        end
        push!(result.args, rewrite_part(argument, context))
    end
    return result
end

"A part of a dotted expression, which is not computed by itself."
function rewrite_operand(ex, context::Context)
    is_macro_call = ex isa Expr && is_macro(ex, "@__dot__")
    is_macro_call && (ex = macroexpand(context.caller, ex; recursive = false))
    is_part = is_dotted(ex) || Meta.isexpr(ex, (:tuple, :.&&, :.||, :comparison))
    return is_part ? rewrite_parts(rewrite_operand, ex, context) : rewrite(ex, context)
end

is_macro(ex::Expr, name::String)::Bool =
    ex.head === :macrocall && last(split(string(ex.args[1]), '.')) in (name, "var\"$name\"")

function is_dotted(ex)::Bool
    Meta.isexpr(ex, :., 2) && return Meta.isexpr(ex.args[2], :tuple)
    return Meta.isexpr(ex, :call) && ex.args[1] isa Symbol && startswith(string(ex.args[1]), '.')
end

function rewrite_brackets(ex::Expr, otherwise::Function, context::Context)::Expr
    indices = map(ex.args[2:end]) do index
        is_dotted(index) ? :($defer.($(rewrite_operand(index, context)))) : rewrite(index, context)
    end
    indexer = in_block(context) ? BlockIndexer : Indexer
    return Expr(:ref, :($indexer($(rewrite(ex.args[1], context)), $otherwise)), indices...)
end

label_of((; line)::Context)::String = "$(line.file):$(line.line)"

function rewrite_statement(ex::Expr, context::Context)::Expr
    left, source = ex.args[1], rewrite_operand(ex.args[2], context)
    has_brackets = Meta.isexpr(left, :ref)
    left = has_brackets ? rewrite_brackets(left, Base.dotview, context) : rewrite(left, context)
    in_block(context) && (left = :($recorded_destination($left)))
    destination = gensym(:destination)
    if ex.head !== :.=
        source = Expr(:call, Symbol(chop(string(ex.head))), destination, source)
    end
    return :(
        let $destination = $left
            $Labelled($destination, $(label_of(context))) .= $source
        end
    )
end

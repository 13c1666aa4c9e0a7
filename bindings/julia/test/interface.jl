# The public interface, read from the source, against its record in interface.txt.
#
#   julia --project=bindings/julia bindings/julia/test/interface.jl    appends what is new

module Interface

using IxView

const PACKAGE = dirname(@__DIR__)
const RECORD = joinpath(PACKAGE, "interface.txt")
const NAMES = [:ixview; Symbol("@ixviews"); IxView.PUBLIC]

# A method for one of these types, or of one of these functions, is the package's own business.
const INTERNAL = [:Node, :Held, :Program, :Block, :Indexer, :Broadcasted]
const PLUMBING = [:show, :showerror, :summary, :print, :getproperty, :iterate]
const OURS = [:IxArray; :IxVecOrMat; :Tabular; IxView.PUBLIC]

mentions(ex, names) = ex isa Expr ? any(part -> mentions(part, names), ex.args) : ex in names

"A signature without what only speaks to the compiler."
plain(other) = other
plain(ex::Expr) =
    ex.head === :macrocall ? plain(last(ex.args)) : Expr(ex.head, map(plain, ex.args)...)

callee(ex::Expr) = ex.head in (:where, :(::), :call, :curly) ? callee(first(ex.args)) : ex
callee(name) = name

is_call(ex) = Meta.isexpr(ex, :call) || Meta.isexpr(ex, (:where, :(::))) && is_call(ex.args[1])

function is_public(signature)::Bool
    name = callee(signature)
    mentions(signature, INTERNAL) && return false
    Meta.isexpr(name, :.) || return name in NAMES
    owner, own = name.args[1], name.args[2].value
    (owner in (:Base, :LinearAlgebra) && !(own in PLUMBING)) || return false
    exported = Base.isexported(getfield(IxView, owner), own) || Base.isexported(Core, own)
    return exported && mentions(signature, OURS)
end

"Move the keywords that have defaults from a signature to `optional`."
without_defaults(other, optional) = other
function without_defaults(ex::Expr, optional)
    has_default(part) = ex.head === :parameters && Meta.isexpr(part, :kw)
    append!(optional, filter(has_default, ex.args))
    parts = [without_defaults(part, optional) for part in ex.args if !has_default(part)]
    return Expr(ex.head, filter(!=(Expr(:parameters)), parts)...)
end

"Such a keyword has a line of its own, so that more can be added."
function lines_of(signature)::Vector{String}
    optional = Expr[]
    required = string(without_defaults(signature, optional))
    return [required; ["$required takes $(join(keyword.args, " = "))" for keyword in optional]]
end

function signatures(ex)::Vector{String}
    ex isa Expr || return []
    ex.head in (:toplevel, :block, :macrocall) && return mapreduce(signatures, vcat, ex.args)
    ex.head === :macro && return ["macro $(ex.args[1])"]
    defines = ex.head in (:function, :(=)) && is_call(ex.args[1])
    return defines && is_public(plain(ex.args[1])) ? lines_of(plain(ex.args[1])) : []
end

function described(name::Symbol)::String
    value = getfield(IxView, name)
    how = name in IxView.PUBLIC ? "public" : "export"
    value isa Type || return "$how $name"
    T = Base.unwrap_unionall(value)
    fields = T <: Exception && !isabstracttype(T) ? "($(join(fieldnames(T), ", ")))" : ""
    return "$how type $name$fields <: $(nameof(supertype(T)))"
end

function current()::Vector{String}
    files = readdir(joinpath(PACKAGE, "src"); join = true)
    lines = [
        map(described, NAMES)
        mapreduce(file -> signatures(Meta.parseall(read(file, String))), vcat, files)
        ["fuses $(nameof(f))" for f in keys(IxView.RULES) if f !== IxView.cube]
        ["element $T" for T in keys(IxView.DTYPES)]
        ["mode $mode" for mode in keys(IxView.MODES)]
        ["error code $code" for code in values(IxView.ERROR_CODES)]
    ]
    return sort!(unique(lines))
end

recorded()::Vector{String} = filter(!startswith('#'), readlines(RECORD))

if abspath(PROGRAM_FILE) == @__FILE__
    additions = setdiff(current(), recorded())
    open(file -> foreach(line -> println(file, line), additions), RECORD, "a")
    println("Appended $(length(additions)) lines to $RECORD")
end

end

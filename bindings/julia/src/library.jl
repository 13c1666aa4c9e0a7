# Finding libixview.

const SONAME = "libixview.so.1"

package_folder()::String = something(pkgdir(@__MODULE__), dirname(@__DIR__))

"The repository that the package is part of, or nothing if it was installed alone."
function checkout()::Union{String,Nothing}
    root = dirname(dirname(package_folder()))
    return isfile(joinpath(root, "include", "ixview.h")) ? root : nothing
end

"The loader knows `/usr/local/lib` only after `ldconfig`, and `~/.local/lib` not at all."
function usual_places()::Vector{String}
    places, root = [joinpath(package_folder(), "lib", SONAME)], checkout()
    root === nothing || push!(places, joinpath(root, "build", SONAME))
    push!(places, SONAME)
    haskey(ENV, "HOME") && push!(places, joinpath(ENV["HOME"], ".local", "lib", SONAME))
    return push!(places, joinpath("/usr/local/lib", SONAME))
end

function build_advice()::String
    root = checkout()
    root === nothing || return "Build the library with `make -C $root`"
    return "Build the library with `make install PREFIX=\$HOME/.local` in a clone of ixview"
end

"Open the file named by `IXVIEW_LIBRARY`, or else the first of `places` that loads."
function open_library(places::Vector{String} = usual_places())::Ptr{Cvoid}
    named = get(ENV, "IXVIEW_LIBRARY", "")
    reasons = String[]
    for place in (isempty(named) ? places : [named])
        try
            library = Libdl.dlopen(place)
            foreach(name -> Libdl.dlsym(library, name), Raw.NAMES) # it may be an older one
            return library
        catch failure
            failure isa ErrorException || rethrow()
            push!(reasons, replace(failure.msg, '\n' => ": "))
        end
    end
    cause = isempty(named) ? "libixview was not found" : "IXVIEW_LIBRARY does not load"
    return error(
        "$cause. $(build_advice()), or set IXVIEW_LIBRARY to the path of a libixview.so.\n  ",
        join(reasons, "\n  "),
    )
end

function has_library()::Bool
    try
        return open_library() != C_NULL
    catch failure
        return failure isa ErrorException ? false : rethrow()
    end
end

"The version of the loaded library."
version()::VersionNumber = VersionNumber(unsafe_string(Raw.ixv_version_string()))

"How many threads large work on the CPU may use."
threads()::Int = Raw.ixv_threads()

"Set how many threads large work on the CPU may use. 0 restores the default."
set_threads(count::Integer)::Nothing = check(Raw.ixv_set_threads(count))

const NVRTC_IS_NAMED = Ref(false)

"Name the NVRTC library to load, or undo that with `nothing`. It throws if another is in use."
function set_nvrtc(path::Union{AbstractString,Nothing})::Nothing
    check(Raw.ixv_set_nvrtc(something(path, C_NULL)))
    NVRTC_IS_NAMED[] = path !== nothing
    return nothing
end

const OLDEST_NVRTC = 12

"""
Compile with another package's NVRTC, and say whether that is so. The library would try no other
after it, so one that is too old or does not load is passed over. The user's own choice comes first.
"""
function offer_nvrtc(path::String)::Bool
    (NVRTC_IS_NAMED[] || !isempty(get(ENV, "IXVIEW_NVRTC", ""))) && return false
    nvrtc_major_version(path) >= OLDEST_NVRTC || return false
    error = Raw.ixv_set_nvrtc(path)
    Raw.ixv_release(error)
    return error == C_NULL
end

"0 for a file that is no NVRTC."
function nvrtc_major_version(path::String)::Int
    library = isempty(path) ? nothing : Libdl.dlopen(path, Libdl.RTLD_LAZY; throw_error = false)
    library === nothing && return 0
    query = Libdl.dlsym(library, :nvrtcVersion; throw_error = false)
    major, minor = Ref{Cint}(0), Ref{Cint}(0)
    query === nothing || @ccall $query(major::Ptr{Cint}, minor::Ptr{Cint})::Cint
    return major[]
end

# The names that are public but not exported.

const PUBLIC = Symbol.(split("""
    Device cpu gpu gpu_count device device_name synchronize fault_flag explain
    version threads set_threads set_nvrtc
    DeviceArray View MaskedView lazy bits mode from_dlpack to_dlpack
    Prepared prepare prepare_offsets extent isrange most_repeats
    Functor bind set_state! state_passing for_each! for_each bulk
    accumulate findmin findmax searchsortedfirst searchsortedlast unique
    reduce_groups findmin_groups findmax_groups
    reduce sort sortperm sort_by_key filter compact! findall findall!
    Table Column take row fill_column null_count concatenate chunks from_chunks
    from_arrow from_arrow_device from_arrow_stream to_arrow to_arrow_device to_arrow_stream
    @fused Fused
    Fault BoundsError ArithmeticError ThrownError FunctorError CapacityError NullError
    FusionError LibraryError
    """))

VERSION >= v"1.11" && eval(Expr(:public, PUBLIC...))

//! A hand-written kernel on the default stream of GPU 0, through the driver and NVRTC.

use std::ffi::{c_char, c_int, c_void, CStr, CString};
use std::path::{Path, PathBuf};
use std::{env, ptr};

use crate::library::Library;
use crate::Result;

type Pointer = *mut c_void;

const DEFAULT_STREAM: Pointer = ptr::null_mut();
const BLOCK_THREADS: u32 = 256;

/// Declares a struct of a library's functions, each of which returns 0 for success.
macro_rules! functions {
    ($struct:ident { $($name:ident = $symbol:literal ($($type:ty),*);)* }) => {
        struct $struct {
            $($name: unsafe extern "C" fn($($type),*) -> c_int,)*
        }

        impl $struct {
            fn load(library: &Library) -> Result<Self> {
                // SAFETY: the signatures are those of NVIDIA's headers.
                Ok(unsafe {
                    Self {$(
                        $name: std::mem::transmute::<Pointer, unsafe extern "C" fn($($type),*) -> c_int>(
                            library.find($symbol)?,
                        ),
                    )*}
                })
            }
        }
    };
}

functions!(Driver {
    attribute = "cuDeviceGetAttribute"(*mut c_int, c_int, c_int);
    retain_context = "cuDevicePrimaryCtxRetain"(*mut Pointer, c_int);
    set_context = "cuCtxSetCurrent"(Pointer);
    load_module = "cuModuleLoadData"(*mut Pointer, *const u8);
    get_function = "cuModuleGetFunction"(*mut Pointer, Pointer, *const c_char);
    set_words = "cuMemsetD32Async"(u64, u32, usize, Pointer);
    launch = "cuLaunchKernel"(
        Pointer, u32, u32, u32, u32, u32, u32, u32, Pointer, *mut Pointer, *mut Pointer
    );
    wait = "cuStreamSynchronize"(Pointer);
});

functions!(Nvrtc {
    create = "nvrtcCreateProgram"(*mut Pointer, *const c_char, *const c_char, c_int, Pointer, Pointer);
    compile = "nvrtcCompileProgram"(Pointer, c_int, *const *const c_char);
    get_size = "nvrtcGetCUBINSize"(Pointer, *mut usize);
    get_code = "nvrtcGetCUBIN"(Pointer, *mut u8);
    destroy = "nvrtcDestroyProgram"(*mut Pointer);
});

/// Calls one of those functions, and returns from the caller if it fails.
macro_rules! call {
    ($library:ident.$name:ident($($argument:expr),*)) => {
        match ($library.$name)($($argument),*) {
            0 => {}
            code => return Err(format!("{} failed with the code {code}", stringify!($library.$name)).into()),
        }
    };
}

/// Looks where the library does: see docs/settings.md.
fn open_nvrtc() -> Result<Library> {
    if let Some(path) = env::var_os("IXVIEW_NVRTC").filter(|path| !path.is_empty()) {
        return Library::open(path.as_ref());
    }
    let toolkits = [env::var_os("CUDA_HOME"), env::var_os("CUDA_PATH"), Some("/usr/local/cuda".into())];
    let folders = toolkits.into_iter().flatten().map(|toolkit| Path::new(&toolkit).join("lib64"));
    std::iter::once(PathBuf::new())
        .chain(folders)
        .flat_map(|folder| ["libnvrtc.so.13", "libnvrtc.so.12"].map(|name| folder.join(name)))
        .find_map(|path| Library::open(&path).ok())
        .ok_or("NVRTC was not found: set IXVIEW_NVRTC to its path".into())
}

fn compile(source: &str, architecture: c_int) -> Result<Vec<u8>> {
    let nvrtc = Nvrtc::load(&open_nvrtc()?)?;
    let (source, option) = (CString::new(source)?, CString::new(format!("-arch=sm_{architecture}"))?);
    let (mut program, mut size, none) = (ptr::null_mut(), 0, ptr::null_mut());
    // SAFETY: the texts are C strings, there is one option and no header, and the code has that size.
    unsafe {
        call!(nvrtc.create(&mut program, source.as_ptr(), c"peer.cu".as_ptr(), 0, none, none));
        call!(nvrtc.compile(program, 1, &option.as_ptr()));
        call!(nvrtc.get_size(program, &mut size));
        let mut code = vec![0; size];
        call!(nvrtc.get_code(program, code.as_mut_ptr()));
        call!(nvrtc.destroy(&mut program));
        Ok(code)
    }
}

pub struct Kernel {
    driver: Driver,
    function: Pointer,
}

impl Kernel {
    /// Also makes the GPU's primary context this thread's. A queue must have started the driver.
    pub fn new(source: &str, name: &CStr) -> Result<Self> {
        const CAPABILITY_MAJOR: c_int = 75;
        const CAPABILITY_MINOR: c_int = 76;
        let driver = Driver::load(&Library::open("libcuda.so.1".as_ref())?)?;
        let ([mut major, mut minor], [mut context, mut module, mut function]) =
            ([0; 2], [ptr::null_mut(); 3]);
        // SAFETY: each call writes only its first argument, and is given what those before it made.
        unsafe {
            call!(driver.attribute(&mut major, CAPABILITY_MAJOR, 0));
            call!(driver.attribute(&mut minor, CAPABILITY_MINOR, 0));
            call!(driver.retain_context(&mut context, 0));
            call!(driver.set_context(context));
            let code = compile(source, 10 * major + minor)?;
            call!(driver.load_module(&mut module, code.as_ptr()));
            call!(driver.get_function(&mut function, module, name.as_ptr()));
        }
        Ok(Self { driver, function })
    }

    /// Zeroes `length` numbers at `sums`, launches at least `threads` threads, and waits.
    ///
    /// # Safety
    /// The numbers are on the GPU. `arguments` has the bits of each of the kernel's, which all take 8 bytes,
    /// and the kernel is sound with them.
    pub unsafe fn accumulate<const N: usize>(
        &self,
        (sums, length): (*mut f64, usize),
        threads: usize,
        mut arguments: [u64; N],
    ) -> Result<()> {
        let Self { driver, function } = self;
        let blocks = u32::try_from(threads)?.div_ceil(BLOCK_THREADS);
        let mut addresses: [Pointer; N] = arguments.each_mut().map(|bits| ptr::from_mut(bits).cast());
        let (list, extra) = (addresses.as_mut_ptr(), ptr::null_mut());
        // SAFETY: the caller's promise.
        unsafe {
            call!(driver.set_words(sums as u64, 0, 2 * length, DEFAULT_STREAM));
            call!(driver.launch(
                *function,
                blocks,
                1,
                1,
                BLOCK_THREADS,
                1,
                1,
                0,
                DEFAULT_STREAM,
                list,
                extra
            ));
            call!(driver.wait(DEFAULT_STREAM));
        }
        Ok(())
    }
}

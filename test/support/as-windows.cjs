// Paths stay those of POSIX. test/windows/ has the real thing, under Wine.
Object.defineProperty(process, "platform", { value: "win32" });

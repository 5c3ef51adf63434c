package memory

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheLeastCapHolds(t *testing.T) {
	const mib = 1 << 20
	for name, c := range map[string]struct {
		files map[string]string
		want  float64
	}{
		"machine":       {nil, 4096 * mib},
		"address space": {map[string]string{"proc/self/limits": "Max data size  unlimited  unlimited\nMax address space  1073741824  unlimited  bytes\n"}, (1024 - 700 - 64) * mib},
		"data":          {map[string]string{"proc/self/limits": "Max data size  1073741824  unlimited\n"}, (1024 - 40) * mib},
		"cgroup 2": {map[string]string{
			"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n", "sys/fs/cgroup/a/memory.max": "536870912\n",
		}, (512 - 10) * mib},
		"neighbours, and memory.high": {map[string]string{
			"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "1073741824\n", "sys/fs/cgroup/memory.high": "536870912\n",
			"sys/fs/cgroup/memory.current": "419430400\n", "sys/fs/cgroup/memory.stat": "anon 1\nshmem 2\ninactive_file 104857600\nactive_file 52428800\n",
		}, (512 - 400 + 150) * mib},
		"cgroup 1": {map[string]string{
			"proc/self/cgroup": "5:cpu:/\n4:memory:/docker/x\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "268435456\n",
		}, (256 - 10) * mib},
	} {
		root := fstest.MapFS{
			"proc/meminfo":     {Data: []byte("MemTotal: 9999999 kB\nMemAvailable: 3145728 kB\nSwapFree: 1048576 kB\n")},
			"proc/self/status": {Data: []byte("VmSize:\t716800 kB\nRssAnon:\t10240 kB\nVmData:\t40960 kB\n")},
		}
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := (system{root}).available(0, 0); got != c.want {
			t.Errorf("%s: %v MiB, want %v", name, got/mib, c.want/mib)
		}
	}
}

func TestCheck(t *testing.T) {
	if err := Check("the run", 2*Threshold); err != nil {
		t.Error(err)
	}
	if err := Check("the run", 1<<49); err == nil || !strings.HasPrefix(err.Error(), "the run needs about 512 TiB") {
		t.Errorf("got %v", err)
	}
}

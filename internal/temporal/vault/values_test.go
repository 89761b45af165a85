package vault

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// objects is as much of S3 as a shelf uses.
type objects struct{ sync.Map }

func (o *objects) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPut {
		content, _ := io.ReadAll(r.Body)
		o.Store(r.URL.Path, content)
	} else if content, ok := o.Load(r.URL.Path); ok {
		_, _ = w.Write(content.([]byte))
	} else {
		http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
	}
}

func TestValuesInAnS3Bucket(t *testing.T) {
	var stored objects
	server, absent := httptest.NewServer(&stored), filepath.Join(t.TempDir(), "absent")
	defer server.Close()
	for name, text := range map[string]string{
		"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": absent, "AWS_SHARED_CREDENTIALS_FILE": absent,
	} {
		t.Setenv(name, text)
	}
	bucket, err := OpenBucket(t.Context(), "s3://values?region=test&use_path_style=true&endpoint="+server.URL)
	if err != nil {
		t.Fatal(err)
	}
	under := func(secret string) *Values {
		key, err := NewKey(strings.Repeat(secret, shortestSecret))
		if err != nil {
			t.Fatal(err)
		}
		return NewValues(t.Context(), key, bucket.Shelf("run"))
	}
	content := bytes.Repeat([]byte("swordfish"), 10_000)
	name, err := under("a").Put(content)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := under("a").Get(name); err != nil || !bytes.Equal(got, content) {
		t.Errorf("read %d bytes back: %v", len(got), err)
	}
	if _, err := under("b").Get(name); !errors.Is(err, ErrKey) {
		t.Errorf("with another key: %v", err)
	}
	if _, err := under("").Get(name); err == nil {
		t.Error("it can be read with no key")
	}

	other, _ := under("a").Put([]byte("other"))
	swapped, _ := stored.Load("/values/run/" + other)
	stored.Store("/values/run/"+name, swapped)
	if _, err := under("a").Get(name); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("with another value in its place: %v", err)
	}
}

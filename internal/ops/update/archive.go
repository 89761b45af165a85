package update

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// extract returns the contents of some files at the top of an archive. No name in it reaches the disk.
func extract(archiveName string, archive []byte, names ...string) (contents [][]byte, err error) {
	find := inTar
	if strings.HasSuffix(archiveName, ".zip") {
		find = inZip
	}
	contents = make([][]byte, len(names))
	for i, name := range names {
		if contents[i], err = find(archive, name); err != nil {
			return nil, err
		} else if len(contents[i]) == 0 {
			return nil, fmt.Errorf("it holds no %s", name)
		}
	}
	return contents, nil
}

func inTar(archive []byte, name string) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	for files := tar.NewReader(unzipped); ; {
		switch header, err := files.Next(); {
		case errors.Is(err, io.EOF):
			return nil, nil
		case err != nil:
			return nil, err
		case header.Typeflag == tar.TypeReg && path.Clean(header.Name) == name:
			return readLimited(files)
		}
	}
}

func inZip(archive []byte, name string) ([]byte, error) {
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, err
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readLimited(file)
}

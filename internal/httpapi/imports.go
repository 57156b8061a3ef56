package httpapi

import "errors"

func (s *server) startImport(*call) error { return errors.ErrUnsupported }

func (s *server) listImports(*call) error { return errors.ErrUnsupported }

func (s *server) getImport(*call) error { return errors.ErrUnsupported }
